import { join } from "node:path";
import { messageOf } from "../system/errors.ts";
import type { Manifest, Settings } from "./manifest.ts";
import { installedNames } from "./names.ts";
import { type AdapterRecord, codeFolder, findRecord, isEdited, notInstalled, settingsOf } from "./records.ts";
import { shippedNames, shippedSource } from "./shipped.ts";

interface AdapterView extends Pick<AdapterRecord, "manifest" | "isShipped" | "schemas" | "allowed"> {
  /** `edited`: its files are not the ones that passed, so it is not served. */
  status: "enabled" | "disabled" | "edited";
  /** Its installed code, if it has any. */
  folder?: string;
  /** A secret that has a value shows as `"(set)"`. */
  settings: Settings;
}

export interface AdapterSummary {
  name: string;
  status: AdapterView["status"] | "damaged";
  isShipped: boolean;
  description: string;
}

/** All that are installed or ship with Relay. */
export function listAdapters(): AdapterSummary[] {
  return [...new Set([...installedNames(), ...shippedNames])].sort().map((name) => {
    try {
      const { status, isShipped, manifest } = viewAdapter(name);
      return { name, status, isShipped, description: manifest.description };
    } catch (error) {
      return { name, status: "damaged", isShipped: shippedNames.includes(name), description: messageOf(error) };
    }
  });
}

/** All about an adapter that may be shown. */
export function viewAdapter(name: string): AdapterView {
  const record = findRecord(name);
  if (!record) {
    if (!shippedNames.includes(name)) throw notInstalled(name);
    const { manifest } = shippedSource(name);
    return { manifest, status: "disabled", isShipped: true, schemas: {}, allowed: [], settings: shown(manifest, {}) };
  }
  const { manifest, isShipped, schemas, allowed } = record;
  const status = isEdited(record) ? "edited" : record.isEnabled ? "enabled" : "disabled";
  const folder = join(codeFolder(record), name);
  return { manifest, status, isShipped, folder, schemas, allowed, settings: shown(manifest, record.settings) };
}

function shown(manifest: Manifest, settings: Settings): Settings {
  const values = Object.entries(settingsOf({ manifest, settings }));
  return Object.fromEntries(values.map(([key, value]) => [key, manifest.settings[key]?.secret ? "(set)" : value]));
}
