import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { dataPath, makePrivateFolder } from "../system/paths.ts";
import { currentRun } from "../system/run.ts";
import { isRunningRelay } from "../system/sweep.ts";
import { adapterPath, findRecord } from "./records.ts";

/** Makes the folder for a version of an adapter, and gives its name. That tells which Relay is installing it. */
export function beginVersion(name: string): string {
  // Its watcher is what calls `removeUnfinished`.
  currentRun();
  makePrivateFolder(adapterPath(name));
  return basename(mkdtempSync(adapterPath(name, `code-${process.pid}_`)));
}

/** Removes the versions that a Relay was killed in the middle of checking. */
export function removeUnfinished(): void {
  const cwd = dataPath("adapter-files");
  if (!existsSync(cwd)) return;
  for (const path of [...new Bun.Glob("*/code-*_*").scanSync({ cwd, onlyFiles: false })]) {
    const [name, version] = [dirname(path), basename(path)];
    // In this order: only a Relay that has ended can no longer write the record.
    if (isRunningRelay(Number(/\d+/.exec(version))) || mayBeInstalled(name, version)) continue;
    rmSync(adapterPath(name, version), { recursive: true, force: true });
  }
}

function mayBeInstalled(name: string, version: string): boolean {
  try {
    return findRecord(name)?.version === version;
  } catch {
    // A damaged record may name it.
    return true;
  }
}
