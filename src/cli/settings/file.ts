import { existsSync, readFileSync, realpathSync } from "node:fs";
import * as z from "zod/mini";
import { messageOf, RelayError } from "../../system/errors.ts";
import { dataPath, writePrivateFile } from "../../system/paths.ts";
import type { Setting } from "./schema.ts";

/** config.json as it stands, with any keys that this Relay does not know. */
export type Stored = Record<string, unknown>;

const VERSION = 1;

export function settingsPath(): string {
  return dataPath("config.json");
}

export function readSettings(): Stored {
  const path = settingsPath();
  if (!existsSync(path)) return {};
  // Decoding drops a byte order mark.
  const text = new TextDecoder().decode(readFileSync(path));
  if (!text.trim()) return {};
  return z.record(z.string(), z.unknown()).parse(Bun.JSONC.parse(text));
}

export function settingIn<Value>(stored: Stored, { name, key, initial, read }: Setting<Value>): Value {
  try {
    return read(stored[key] ?? initial);
  } catch (error) {
    throw new RelayError(
      `In ${settingsPath()}, "${key}" is wrong: ${messageOf(error)}`,
      `\`relay config reset ${name}\` restores its default.`,
    );
  }
}

export function writeSettings(stored: Stored): void {
  const path = settingsPath();
  const text = JSON.stringify({ version: VERSION, ...stored }, null, 2);
  writePrivateFile(existsSync(path) ? realpathSync(path) : path, `${text}\n`);
}
