import { RelayError } from "../system/errors.ts";
import { type Manifest, type Settings, settingTypes } from "./manifest.ts";
import { requirePerson } from "./person.ts";
import { recordOf, saveRecord } from "./records.ts";

export const MAX_SETTING_KIB = 64;

/** Gives a standing yes to an irreversible tool, or to an action that the adapter asks about. */
export function allow(name: string, action: string): void {
  requirePerson("give a standing yes");
  const record = recordOf(name);
  requireAction(record.manifest, action);
  saveRecord({ ...record, allowed: [...new Set([...record.allowed, action])] });
}

/** Takes back one standing yes, or all of an adapter's. Anyone may. */
export function revoke(name: string, action?: string): void {
  const record = recordOf(name);
  if (action !== undefined) requireAction(record.manifest, action);
  saveRecord({ ...record, allowed: record.allowed.filter((each) => action !== undefined && each !== action) });
}

/** Sets a setting, or with no value restores its default. */
export function changeSetting(name: string, key: string, value: Settings[string] | undefined): void {
  requirePerson("change an adapter's settings");
  const record = recordOf(name);
  const { type } = settingNamed(record.manifest, key);
  if (!settingTypes[type].optional().safeParse(value).success) {
    throw new RelayError(`The setting ${key} of ${name} is a ${type}.`, "Give it a value of that type.");
  }
  if (Buffer.byteLength(String(value)) > MAX_SETTING_KIB * 1024) {
    throw new RelayError(`A setting holds at most ${MAX_SETTING_KIB} KiB.`, "Give it a shorter value.");
  }
  const { [key]: _, ...others } = record.settings;
  saveRecord({ ...record, settings: value === undefined ? others : { ...others, [key]: value } });
}

export function settingNamed({ name, settings }: Manifest, key: string): Manifest["settings"][string] {
  const setting = Object.hasOwn(settings, key) ? settings[key] : undefined;
  if (setting) return setting;
  throw new RelayError(`${name} has no setting called "${key}".`, oneOf(Object.keys(settings)));
}

/** All that needs a person's yes. */
export function actionsOf({ tools, asks }: Manifest): string[] {
  return [...tools.filter((tool) => tool.irreversible).map((tool) => tool.name), ...Object.keys(asks)];
}

export function requireAction(manifest: Manifest, action: string): void {
  const actions = actionsOf(manifest);
  if (actions.includes(action)) return;
  throw new RelayError(`${manifest.name} declares nothing called "${action}" that needs a yes.`, oneOf(actions));
}

function oneOf(names: string[]): string {
  return names.length > 0 ? `Use one of ${names.join(", ")}.` : "It has none.";
}
