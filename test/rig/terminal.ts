import type { CommandOptions, Place } from "./command.ts";
import { Emulator, type Modes } from "./emulator.ts";
import { encodeKey } from "./keys.ts";
import { Changes, matches, type Pattern, type WaitOptions } from "./wait.ts";

export interface TerminalOptions extends Omit<CommandOptions, "stdin"> {
  cols?: number;
  rows?: number;
  /** Speak the kitty keyboard protocol. Off by default. */
  kitty?: boolean;
}

/** How much of the end of a prompt has to show in the composer before Enter is pressed. */
const ECHO_TAIL = 24;

/** A program in a real PTY, seen and driven as a person would. */
export class Terminal {
  readonly pid: number;
  /** The exit code, once the last output is on the screen. */
  readonly exited: Promise<number>;
  /** Everything that the program has written. */
  output = "";
  readonly #child: Bun.Subprocess;
  readonly #emulator: Emulator;
  readonly #changes = new Changes();
  readonly #decoder = new TextDecoder();

  constructor(argv: string[], place: Place, { cols = 120, rows = 40, kitty = false }: TerminalOptions) {
    this.#emulator = new Emulator({ cols, rows, kitty, reply: (data) => this.write(data) });
    const drained = Promise.withResolvers<void>();
    this.#child = Bun.spawn(argv, {
      ...place,
      terminal: { cols, rows, data: (_, bytes) => this.#receive(bytes), exit: () => drained.resolve() },
    });
    this.pid = this.#child.pid;
    this.exited = this.#finish(drained.promise);
  }

  get modes(): Modes {
    return this.#emulator.modes;
  }

  get title(): string {
    return this.#emulator.title;
  }

  /** The visible rows, without trailing blanks. */
  screen(): string {
    return this.#emulator.screen();
  }

  /** The normal screen with all that has scrolled off it, even while the alternate screen covers it. */
  scrollback(): string {
    return this.#emulator.scrollback();
  }

  /** Sends bytes as they are. */
  write(data: string | Uint8Array): void {
    const { terminal } = this.#child;
    if (terminal && !terminal.closed) terminal.write(data);
  }

  type(text: string): void {
    this.write(text);
  }

  /** Presses chords such as `enter`, `ctrl+q` or `f6`, encoded for the keyboard mode in force. */
  press(...chords: string[]): void {
    for (const chord of chords) this.write(encodeKey(chord, this.modes));
  }

  paste(text: string): void {
    this.write(this.modes.bracketedPaste ? `\x1b[200~${text}\x1b[201~` : text);
  }

  /** Types one line, waits for it to show, and presses Enter. */
  async submit(text: string): Promise<void> {
    const tail = lettersOf(text).slice(-ECHO_TAIL);
    const count = () => lettersOf(this.screen()).split(tail).length;
    const before = count();
    // Counting alone misses a short prompt that replaces a placeholder with the same letters in it.
    const isAtCursor = () => lettersOf(this.#emulator.beforeCursor()).endsWith(tail);
    this.type(text);
    await this.#until(() => count() > before || isAtCursor(), `the echo of ${text}`);
    // Codex takes fast typing for a paste, and an Enter within 120 ms of it for a line break. Any other key ends that.
    this.press("end", "enter");
  }

  resize(cols: number, rows: number): void {
    this.#emulator.xterm.resize(cols, rows);
    this.#child.terminal?.resize(cols, rows);
  }

  /** Waits until the screen fits, and returns it. A predicate may also look at `modes` or `output`. */
  async waitFor(pattern: Pattern, options?: WaitOptions): Promise<string> {
    let screen = "";
    const fits = () => {
      screen = this.screen();
      return matches(screen, pattern);
    };
    await this.#until(fits, String(pattern), options);
    return screen;
  }

  async waitForGone(pattern: Pattern, options?: WaitOptions): Promise<void> {
    await this.#until(() => !matches(this.screen(), pattern), `${pattern} to go`, options);
  }

  kill(signal: NodeJS.Signals = "SIGTERM"): void {
    this.#child.kill(signal);
  }

  /** Closes the window: the program is hung up on. */
  close(): void {
    this.#child.terminal?.close();
  }

  #until(condition: () => boolean, wanted: string, options?: WaitOptions): Promise<true> {
    return this.#changes.until(condition, () => `${wanted}\n--- screen\n${this.screen()}\n---`, options);
  }

  #receive(bytes: Uint8Array): void {
    const text = this.#decoder.decode(bytes, { stream: true });
    this.output += text;
    // xterm.js parses on a timer, unless it has just seen input. Parsing at once keeps timings honest.
    this.#emulator.xterm.input("", true);
    this.#emulator.xterm.write(text, () => {
      // A person never sees the inside of a synchronised frame.
      if (!this.#emulator.xterm.modes.synchronizedOutputMode) this.#changes.notify();
    });
  }

  async #finish(drained: Promise<void>): Promise<number> {
    const exitCode = await this.#child.exited;
    await drained;
    await new Promise<void>((resolve) => this.#emulator.xterm.write("", resolve));
    this.#changes.end(`The program exited with ${exitCode}`);
    return exitCode;
  }
}

/** Drops spaces and borders, so that text is found wherever the composer has wrapped it. */
function lettersOf(text: string): string {
  return text.replace(/[\s\u2500-\u259f]/g, "");
}
