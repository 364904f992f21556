import { Changes, matches, type Pattern, type WaitOptions } from "./wait.ts";

export interface Place {
  cwd: string;
  env: Record<string, string>;
}

export interface CommandOptions {
  /** Absolute, or relative to the project. */
  cwd?: string;
  /** Merged over the rig's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** The whole of standard input. */
  stdin?: string | Uint8Array;
}

export interface CommandResult {
  stdout: string;
  stderr: string;
  /** 128 plus the signal's number when a signal ended it. */
  exitCode: number;
}

/** A running program on pipes. Standard input stays open for `write` unless it was given whole. */
export class Command {
  readonly pid: number;
  readonly exited: Promise<CommandResult>;
  stdout = "";
  stderr = "";
  readonly #child: Bun.Subprocess<"pipe" | "ignore" | Blob, "pipe", "pipe">;
  readonly #changes = new Changes();

  constructor(argv: string[], place: Place, stdin: "pipe" | "ignore" | Blob) {
    // A session of its own, so that it cannot reach the terminal that runs the tests.
    this.#child = Bun.spawn(argv, { ...place, stdin, stdout: "pipe", stderr: "pipe", detached: true });
    this.pid = this.#child.pid;
    this.exited = this.#finish();
  }

  write(text: string): void {
    this.#stdin.write(text);
    this.#stdin.flush();
  }

  closeStdin(): void {
    this.#stdin.end();
  }

  kill(signal: NodeJS.Signals = "SIGTERM"): void {
    this.#child.kill(signal);
  }

  /** Waits until standard output or standard error fits. */
  async waitFor(pattern: Pattern, options?: WaitOptions): Promise<void> {
    await this.#changes.until(
      () => matches(this.stdout, pattern) || matches(this.stderr, pattern),
      () => `${pattern}\n--- stdout\n${this.stdout}\n--- stderr\n${this.stderr}`,
      options,
    );
  }

  get #stdin(): Bun.FileSink {
    const { stdin } = this.#child;
    if (typeof stdin !== "object") throw new Error("This command was given its standard input whole.");
    return stdin;
  }

  async #finish(): Promise<CommandResult> {
    const [exitCode] = await Promise.all([this.#child.exited, this.#collect("stdout"), this.#collect("stderr")]);
    this.#changes.end(`The program exited with ${exitCode}`);
    return { stdout: this.stdout, stderr: this.stderr, exitCode };
  }

  async #collect(name: "stdout" | "stderr"): Promise<void> {
    const decoder = new TextDecoder();
    for await (const chunk of this.#child[name]) {
      this[name] += decoder.decode(chunk, { stream: true });
      this.#changes.notify();
    }
  }
}
