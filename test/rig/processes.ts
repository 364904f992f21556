import { readdirSync, readFileSync } from "node:fs";

export interface RigProcess {
  pid: number;
  ppid: number;
  /** The program and its arguments, joined by spaces. */
  command: string;
}

interface Entry extends RigProcess {
  environment: string;
}

/**
 * The live processes whose environment names the rig's folder, and their descendants.
 * Ancestry alone would miss orphans and daemons, which are what a leak check is looking for.
 */
export function listProcesses(root: string): RigProcess[] {
  const entries = process.platform === "linux" ? fromProc() : fromPs();
  const members = new Set(entries.filter((entry) => entry.environment.includes(`=${root}/`)));
  for (const member of members) {
    for (const entry of entries) if (entry.ppid === member.pid) members.add(entry);
  }
  return [...members].map(({ pid, ppid, command }) => ({ pid, ppid, command }));
}

/** Signals a process that may have ended since it was listed. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

function fromProc(): Entry[] {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, "utf8");
    try {
      const stat = read("stat");
      const [state, ppid] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (state === "Z") return [];
      const command = read("cmdline").replaceAll("\0", " ").trim();
      return [{ pid: Number(pid), ppid: Number(ppid), command, environment: read("environ") }];
    } catch {
      // It has ended, or belongs to another user.
      return [];
    }
  });
}

function fromPs(): Entry[] {
  // With -E, macOS prints the environment straight after the arguments, so a second listing tells them apart.
  const environments = new Map(ps("-E").map((row) => [row.pid, row.command]));
  return ps().map((row) => ({ ...row, environment: environments.get(row.pid)?.slice(row.command.length) ?? "" }));
}

function ps(...flags: string[]): RigProcess[] {
  const listing = Bun.spawnSync(["ps", "-xww", ...flags, "-o", "pid=,ppid=,state=,command="]).stdout.toString();
  return [...listing.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm)].map(([, pid, ppid, command = ""]) => ({
    pid: Number(pid),
    ppid: Number(ppid),
    command,
  }));
}
