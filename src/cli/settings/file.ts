import { existsSync, readFileSync } from "node:fs";
import * as z from "zod/mini";
import { messageOf, RelayError } from "../../system/errors.ts";
import { dataPath } from "../../system/paths.ts";
import { membersOf, tokensOf } from "./members.ts";
import { isSameKey, type Setting, settings } from "./schema.ts";

/** config.json as it stands, with any keys that this Relay does not know. */
export type Stored = Record<string, unknown>;

export const EMPTY_TEXT = '{\n  "version": 1\n}\n';

export function settingsPath(): string {
  return dataPath("config.json");
}

export function readSettings(text = readSettingsText()): Stored {
  const stored = parseObject(text);
  if (!stored) {
    const broken = membersOf(text).find(({ start, end }) => !parseObject(`{${text.slice(start, end)}}`));
    const unseparated = membersOf(text)
      .slice(0, -1)
      .find(({ comma }) => comma === undefined);
    const key = (broken ?? unseparated)?.key;
    throw new RelayError(
      `${settingsPath()} is not a valid JSON object${key ? `: look at "${key}" and what follows it` : ""}.`,
      "Correct it, or run `relay config reset`, which keeps what it can read.",
    );
  }
  if (String(stored.version ?? 1) === "1") return stored;
  throw new RelayError(
    `In ${settingsPath()}, "version" is ${JSON.stringify(stored.version)}, and this Relay reads only 1.`,
    "Upgrade Relay, or correct the file.",
  );
}

export function settingIn<Value>(stored: Stored, setting: Setting<Value>): Value {
  try {
    return setting.read(storedValue(stored, setting));
  } catch (error) {
    throw new RelayError(
      `In ${settingsPath()}, "${setting.key}" is wrong: ${messageOf(error)}`,
      `\`relay config reset ${setting.name}\` restores its default.`,
    );
  }
}

export function storedValue(stored: Stored, { key, initial }: Setting): unknown {
  return Object.entries(stored).findLast(([other]) => isSameKey(key, other))?.[1] ?? initial;
}

export function unknownKeys(stored: Stored): string[] {
  return Object.keys(stored).filter((key) => key !== "version" && !settings.some((each) => isSameKey(each.key, key)));
}

export function readSettingsText(): string {
  const path = settingsPath();
  if (!existsSync(path)) return EMPTY_TEXT;
  try {
    const text = new TextDecoder().decode(readFileSync(path));
    return tokensOf(text).length > 0 ? text : `${text.trimEnd()}\n${EMPTY_TEXT}`.trimStart();
  } catch (cause) {
    throw new RelayError(`${path} cannot be read: ${messageOf(cause)}.`, "Fix that, or move it away.", { cause });
  }
}

/** Comments and trailing commas are allowed. */
export function parseObject(text: string): Stored | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(Bun.JSONC.parse(text));
  } catch {
    return undefined;
  }
}
