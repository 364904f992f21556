import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { SessionUnavailable } from "../unavailable.ts";
import { codexPath } from "./install.ts";

/**
 * The threads that are open, each with the pid of its Codex, or with nothing if the system cannot tell.
 * A writer holds a lock on a file named after its thread. Trying the lock could refuse a real writer, so this looks.
 */
export function openThreads(): Map<string, number | undefined> {
  const folder = codexPath("thread-writer-locks");
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.lock$/.test(name)) : [];
  if (names.length === 0) return new Map();
  const files = names.map((name) => join(realpathSync(folder), name));
  const threadOf = (file: string) => basename(file, ".lock");
  try {
    // The file stays behind after a crash, so one that nobody holds is a closed thread.
    const holders = process.platform === "linux" ? holdersFromProc(files) : holdersFromLsof(files);
    return new Map(holders.map(([file, pid]) => [threadOf(file), pid]));
  } catch {
    return new Map(files.map((file) => [threadOf(file), undefined]));
  }
}

/** Recognises Codex's refusals to read or resume a thread. They all have one code, so only the wording tells. */
export function unavailable(thread: string, reason: string): SessionUnavailable | undefined {
  if (reason.includes("active writer")) return SessionUnavailable.open("Codex", thread, whereOpen(thread));
  const isMissing = /no rollout found|thread not (loaded|found)|invalid (thread|session) id/.test(reason);
  return isMissing ? SessionUnavailable.missing("Codex", thread) : undefined;
}

function whereOpen(thread: string): string {
  const pid = openThreads().get(thread);
  if (!pid) return "another Codex";
  if (!commandOf(pid).includes("--managed-daemon")) return `another Codex (pid ${pid})`;
  return `Codex's background server (pid ${pid}), which keeps a session for a minute after its window closes`;
}

function holdersFromProc(files: string[]): [string, number][] {
  const locks = readFileSync("/proc/locks", "latin1").matchAll(/^\d+: FLOCK +\w+ +WRITE +(\d+) +\w+:\w+:(\d+) /gm);
  const pids = new Map([...locks].map(([, pid, inode]) => [inode, Number(pid)]));
  return files.flatMap((file) => {
    const pid = pids.get(String(statSync(file, { bigint: true, throwIfNoEntry: false })?.ino));
    return pid === undefined ? [] : [[file, pid]];
  });
}

function holdersFromLsof(files: string[]): [string, number][] {
  const { stdout } = Bun.spawnSync(["/usr/sbin/lsof", "-w", "-Fpn", "--", ...files]);
  let pid = 0;
  const holders: [string, number][] = [];
  for (const field of stdout.toString().split("\n")) {
    if (field.startsWith("p")) pid = Number(field.slice(1));
    if (field.startsWith("n")) holders.push([field.slice(1), pid]);
  }
  return holders;
}

function commandOf(pid: number): string {
  try {
    if (process.platform === "linux") return readFileSync(`/proc/${pid}/cmdline`, "latin1");
    return Bun.spawnSync(["/bin/ps", "-ww", "-o", "command=", "-p", String(pid)]).stdout.toString();
  } catch {
    // It has just exited.
    return "";
  }
}
