import { accessSync, constants, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Subprocess } from "bun";
import { dataPath, writePrivateFile } from "./paths.ts";
import { ownId, type ProcessId } from "./process-id.ts";
import { selfCommand } from "./self.ts";

/** Leaves room for the names below it, since a socket's path ends at 104 bytes on macOS and at 108 on Linux. */
const LONGEST_FOLDER = 56;

let run: Run | undefined;

export function currentRun(): Run {
  run ??= new Run();
  return run;
}

/**
 * What this Relay process has started, kept on disk so that it can be ended whatever becomes of Relay.
 * A watcher holds the other end of a pipe and runs the sweep when that closes. It waits as `sh`, to cost no memory.
 */
class Run {
  /** For sockets and per-run files: 0700, and with a short path, as sockets need. */
  readonly folder = mkdtempSync(join(runtimeFolder(), "relay-"));
  private readonly record = dataPath("runs", `${process.pid}.json`);
  private readonly children = new Set<ProcessId>();
  private readonly watcher: Subprocess;

  constructor() {
    this.watcher = Bun.spawn(["/bin/sh", "-c", 'read -r _; exec "$@"', "sh", ...selfCommand(), "__sweep"], {
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    this.watcher.unref();
    process.on("exit", () => this.finish());
    this.save();
  }

  remember(child: ProcessId): void {
    this.children.add(child);
    this.save();
  }

  /** The record is left as it is: the sweep passes over a process that has gone. */
  forget(child: ProcessId): void {
    this.children.delete(child);
  }

  private save(): void {
    writePrivateFile(
      this.record,
      JSON.stringify({ owner: ownId(), folder: this.folder, children: [...this.children] }),
    );
  }

  private finish(): void {
    if (this.children.size > 0) return;
    this.watcher.kill("SIGKILL");
    rmSync(this.folder, { recursive: true, force: true });
    rmSync(this.record, { force: true });
  }
}

/** After `su`, or in a tmux that has outlived its login, XDG_RUNTIME_DIR is someone else's or gone. */
function runtimeFolder(): string {
  const folders = [process.env.XDG_RUNTIME_DIR ?? "", tmpdir()];
  return folders.find((folder) => Buffer.byteLength(folder) <= LONGEST_FOLDER && isWritable(folder)) ?? "/tmp";
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
