import { type ExecFileException, execFile } from "node:child_process";
import { Unavailable } from "relay/adapter";

export interface ProgramOptions {
  input?: string;
  seconds: number;
  signal?: AbortSignal | undefined;
}

/** The program was killed, and may have done part of its work. */
export class TimedOut extends Error {}

const MAX_OUTPUT_BYTES = 2 ** 20;

/** Runs one of macOS's programs with no shell, and returns what it printed. A failure's message is its stderr. */
export function runMacProgram(name: string, args: string[], options: ProgramOptions): Promise<string> {
  const { input, seconds, signal } = options;
  const explain = ({ code, killed, message }: ExecFileException, stderr: string) => {
    if (code === "ENOENT") return new Unavailable(`This needs macOS: there is no ${name} here.`);
    if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return new Error(`${name} printed over 1 MB. Ask for less.`);
    if (!killed) return new Error(stderr.trim() || message);
    return new TimedOut(
      `${name} was stopped after ${seconds} s. A dialog may be waiting on the Mac's screen. It may have acted all the same.`,
    );
  };
  return new Promise((resolve, reject) => {
    const limits = { timeout: seconds * 1000, killSignal: "SIGKILL", maxBuffer: MAX_OUTPUT_BYTES, signal } as const;
    const child = execFile(name, args, limits, (error, stdout, stderr) =>
      error ? reject(explain(error, stderr)) : resolve(stdout.replace(/\n$/, "")),
    );
    // A program that ends without reading its input says why in its own failure.
    child.stdin?.on("error", () => {}).end(input);
  });
}
