import { appendFileSync, existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { makePrivateFolder } from "../system/paths.ts";
import { adapterName } from "./manifest.ts";
import { adapterPath } from "./records.ts";

/** A log that reaches this size replaces the one before it. */
const MAX_BYTES = 2 ** 20;

export function appendLog(name: string, line: string): void {
  const path = adapterPath(name, "log");
  try {
    makePrivateFolder(adapterPath(name));
    appendFileSync(path, `${new Date().toISOString()} ${line}\n`, { mode: 0o600 });
    if (statSync(path).size > MAX_BYTES) renameSync(path, `${path}.old`);
  } catch {
    // A full disk, or another gateway's rotation, must not fail a call.
  }
}

/** The last lines of an adapter's log, oldest first. */
export function readLog(name: string, count: number): string[] {
  if (!adapterName.safeParse(name).success) return [];
  return [adapterPath(name, "log.old"), adapterPath(name, "log")]
    .filter(existsSync)
    .flatMap((path) => readFileSync(path, "utf8").split("\n").filter(Boolean))
    .slice(-count);
}
