import { readFileSync } from "node:fs";
import { RelayError } from "../system/errors.ts";
import { isRunningRelay } from "../system/sweep.ts";

/** Guards whatever grants something. `action` completes "Only a person may …". */
export function requirePerson(action: string): void {
  if (!isInsideAgent()) return;
  throw new RelayError(
    `Only a person may ${action}, and this command comes from an agent that Relay runs.`,
    "Ask the user to run it in a terminal of their own.",
  );
}

export function isInsideAgent(): boolean {
  if (process.env.RELAY_RUN) return true;
  for (let pid = process.ppid; pid > 0; pid = parentOf(pid)) if (isRunningRelay(pid)) return true;
  return false;
}

/** Zero where the line of ancestors ends, or cannot be followed. */
function parentOf(pid: number): number {
  try {
    if (process.platform !== "linux") return Number(Bun.spawnSync(["/bin/ps", "-o", "ppid=", "-p", `${pid}`]).stdout);
    return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "latin1"))?.[1]);
  } catch {
    return 0;
  }
}
