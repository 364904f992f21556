import { Terminal as Xterm } from "@xterm/headless";

/** The state that a program can leave a terminal in. */
export interface Modes {
  alternateScreen: boolean;
  cursorVisible: boolean;
  applicationCursorKeys: boolean;
  bracketedPaste: boolean;
  focusEvents: boolean;
  mouse: "none" | "x10" | "vt200" | "drag" | "any";
  /** The kitty keyboard flags in force on the current screen. */
  kittyFlags: number;
  /** Entries pushed and not popped, over both screens. */
  kittyDepth: number;
  modifyOtherKeys: number;
  /** Every DEC private mode that is not as it is in a new terminal, in order. */
  changed: number[];
}

export interface EmulatorOptions {
  cols: number;
  rows: number;
  kitty: boolean;
  reply(data: string): void;
}

const CURSOR_VISIBLE = 25;
/** Wrapping, the cursor and alternate scroll. */
const ON_BY_DEFAULT = new Set([7, CURSOR_VISIBLE, 1007]);
const CELL = { width: 8, height: 16 };
const LIGHT = "rgb:dddd/dddd/dddd";
const DARK = "rgb:1111/1111/1111";

/** xterm.js, plus what it lacks of a modern terminal: colour, size and version reports and the kitty keyboard. */
export class Emulator {
  readonly xterm: Xterm;
  title = "";
  readonly #reply: (data: string) => void;
  readonly #changed = new Set<number>();
  /** Each screen has its own stack. The first entry is the base, which is never popped. */
  readonly #kitty = { normal: [0], alternate: [0] };
  #modifyOtherKeys = 0;

  constructor({ cols, rows, kitty, reply }: EmulatorOptions) {
    this.#reply = reply;
    this.xterm = new Xterm({ cols, rows, scrollback: 10_000, allowProposedApi: true, logLevel: "off" });
    this.xterm.options.windowOptions = { getWinSizePixels: true, getCellSizePixels: true, getWinSizeChars: true };
    this.xterm.onData(reply);
    this.xterm.onTitleChange((title) => {
      this.title = title;
    });
    this.#trackModes();
    this.#answerQueries();
    if (kitty) this.#speakKitty();
  }

  get modes(): Modes {
    const { modes, buffer } = this.xterm;
    return {
      alternateScreen: buffer.active.type === "alternate",
      cursorVisible: !this.#changed.has(CURSOR_VISIBLE),
      applicationCursorKeys: modes.applicationCursorKeysMode,
      bracketedPaste: modes.bracketedPasteMode,
      focusEvents: modes.sendFocusMode,
      mouse: modes.mouseTrackingMode,
      kittyFlags: this.#kittyStack.at(-1) ?? 0,
      kittyDepth: this.#kitty.normal.length + this.#kitty.alternate.length - 2,
      modifyOtherKeys: this.#modifyOtherKeys,
      changed: [...this.#changed].sort((a, b) => a - b),
    };
  }

  screen(): string {
    const { active } = this.xterm.buffer;
    return linesOf(active, active.baseY, active.baseY + this.xterm.rows);
  }

  /** The cursor's row, up to the cursor. */
  beforeCursor(): string {
    const { active } = this.xterm.buffer;
    return active.getLine(active.baseY + active.cursorY)?.translateToString(true, 0, active.cursorX) ?? "";
  }

  scrollback(): string {
    const { normal } = this.xterm.buffer;
    return linesOf(normal, 0, normal.length);
  }

  get #kittyStack(): number[] {
    return this.#kitty[this.xterm.buffer.active.type];
  }

  #trackModes(): void {
    const track = (isOn: boolean) => (modes: number[]) => {
      for (const mode of modes) {
        if (isOn === ON_BY_DEFAULT.has(mode)) this.#changed.delete(mode);
        else this.#changed.add(mode);
      }
    };
    this.xterm.parser.registerEscHandler({ final: "c" }, () => {
      this.#changed.clear();
      Object.assign(this.#kitty, { normal: [0], alternate: [0] });
      return false;
    });
    this.#onCsi("?", "h", track(true));
    this.#onCsi("?", "l", track(false));
    this.#onCsi(">", "m", ([resource, level = 0]) => {
      if (resource === 4) this.#modifyOtherKeys = level;
    });
  }

  #answerQueries(): void {
    this.#onCsi(">", "q", () => this.#reply("\x1bP>|rig(1.0)\x1b\\"));
    this.#onCsi(undefined, "t", ([report]) => {
      const { rows, cols } = this.xterm;
      if (report === 14) this.#reply(`\x1b[4;${rows * CELL.height};${cols * CELL.width}t`);
      if (report === 16) this.#reply(`\x1b[6;${CELL.height};${CELL.width}t`);
    });
    for (const code of [4, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]) {
      this.xterm.parser.registerOscHandler(code, (data) => {
        const colour = code === 11 || data === "0;?" ? DARK : LIGHT;
        if (data.endsWith("?")) this.#reply(`\x1b]${code};${data.replaceAll("?", colour)}\x1b\\`);
        return true;
      });
    }
  }

  #speakKitty(): void {
    this.#onCsi("?", "u", () => this.#reply(`\x1b[?${this.modes.kittyFlags}u`));
    this.#onCsi(">", "u", ([flags = 0]) => this.#kittyStack.push(flags));
    this.#onCsi("<", "u", ([count]) => {
      const stack = this.#kittyStack;
      stack.splice(-(count || 1));
      if (stack.length === 0) stack.push(0);
    });
    this.#onCsi("=", "u", ([flags = 0, how]) => {
      const current = this.#kittyStack.pop() ?? 0;
      this.#kittyStack.push(how === 2 ? current | flags : how === 3 ? current & ~flags : flags);
    });
  }

  /** Watches a sequence and leaves xterm.js to handle it too. */
  #onCsi(prefix: string | undefined, final: string, watch: (parameters: number[]) => void): void {
    this.xterm.parser.registerCsiHandler({ prefix, final }, (parameters) => {
      watch(parameters.flat());
      return false;
    });
  }
}

function linesOf(buffer: Xterm["buffer"]["active"], from: number, to: number): string {
  const lines: string[] = [];
  for (let row = from; row < to; row++) lines.push(buffer.getLine(row)?.translateToString(true).trimEnd() ?? "");
  return lines.join("\n").trimEnd();
}
