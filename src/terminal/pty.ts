import type { Subprocess, Terminal } from "bun";
import { within } from "../system/abort.ts";
import { spawnChild } from "../system/child.ts";
import { signalGroup } from "../system/signal.ts";
import { Modes } from "./modes.ts";
import { type Bytes, OutputChunker } from "./sequences.ts";

export interface Size {
  columns: number;
  rows: number;
}

export type Exit = Pick<Subprocess, "exitCode" | "signalCode">;

/** One program in a pseudo-terminal. It exists before the program starts, and knows nothing of being shown. */
export class Pty {
  readonly modes = new Modes();
  /** Rewrites output before anything else sees it. Only for what would be untrue under Relay. */
  transform = (output: Bytes): Bytes => output;
  /** Asked when the program exits. True if it has called `run` again, so that `exited` waits for that program. */
  retry = (): boolean => false;
  private readonly listeners = new Set<(output: Bytes) => void>();
  private readonly chunker = new OutputChunker();
  private readonly exit = Promise.withResolvers<Exit>();
  /** Settles after the program's last output. */
  readonly exited = this.exit.promise;
  private child: Subprocess | undefined;
  private isShrunk = false;
  private unwritten: Bytes = "";

  constructor(private size: Size) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  run(scope: AsyncDisposableStack, command: string[], cwd: string, env: NodeJS.ProcessEnv): void {
    const drained = Promise.withResolvers<void>();
    this.terminal?.close();
    scope.defer(() => this.terminal?.close());
    const child = spawnChild(scope, command, {
      cwd,
      env,
      terminal: {
        cols: this.size.columns,
        rows: this.rows,
        data: (_, data) => this.receive(Buffer.from(data.buffer, data.byteOffset, data.length).toString("latin1")),
        exit: () => drained.resolve(),
      },
    });
    this.child = child;
    void child.exited.then(async () => {
      // A process that the program left behind can keep the terminal open for ever.
      await Promise.race([drained.promise, Bun.sleep(50)]);
      if (!this.retry()) this.exit.resolve(child);
    });
  }

  /** Each chunk holds whole sequences and characters. Returns the function that ends the listening. */
  onOutput(listener: (output: Bytes) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Resolves at the program's next output, or after `timeoutMs` without any. */
  async nextOutput(timeoutMs: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<unknown>();
    const stop = this.onOutput(resolve);
    await within(timeoutMs, promise);
    stop();
  }

  /** What came in one read goes out in one write, since TUIs tell typing from pasting by that. */
  write(input: Bytes): void {
    if (!this.unwritten) {
      queueMicrotask(() => {
        this.terminal?.write(Buffer.from(this.unwritten, "latin1"));
        this.unwritten = "";
      });
    }
    this.unwritten += input;
  }

  signal(signal: NodeJS.Signals): void {
    if (this.child && !this.child.killed) signalGroup(this.child.pid, signal);
  }

  resize(size: Size): void {
    this.size = size;
    this.terminal?.resize(size.columns, this.rows);
  }

  /** Withholds or returns one row. A real change of size is the one thing that makes any TUI repaint. */
  setShrunk(isShrunk: boolean): void {
    this.isShrunk = isShrunk;
    this.resize(this.size);
  }

  private get rows(): number {
    return this.size.rows - (this.isShrunk ? 1 : 0);
  }

  private get terminal(): Terminal | undefined {
    const terminal = this.child?.terminal;
    return terminal?.closed ? undefined : terminal;
  }

  private receive(chunk: Bytes): void {
    const output = this.transform(this.chunker.push(chunk));
    if (!output) return;
    this.modes.track(output);
    for (const listener of this.listeners) listener(output);
  }
}
