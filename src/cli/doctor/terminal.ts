import { messageOf } from "../../system/errors.ts";
import type { Finding } from "./finding.ts";

export async function checkTerminal(): Promise<Finding[]> {
  const subject = "pty";
  try {
    const child = Bun.spawn(["/bin/sh", "-c", "test -t 0"], { terminal: { cols: 80, rows: 24 } });
    const exitCode = await child.exited;
    child.terminal?.close();
    if (exitCode !== 0) throw new Error("the program in it saw no terminal");
    return [{ subject, status: "ok", text: "A pseudo-terminal opens" }];
  } catch (error) {
    const fix = "Check that /dev/ptmx is usable and, in a container, that /dev/pts is mounted.";
    return [{ subject, status: "problem", text: `No pseudo-terminal opens: ${messageOf(error)}. ${fix}` }];
  }
}
