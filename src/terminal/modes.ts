import { type Bytes, CSI, ESC, SEQUENCE } from "./sequences.ts";

/** DEC private modes that a terminal starts with set: wrapping, the cursor, and the wheel as arrow keys. */
const SET_AT_START = new Set([7, 25, 1007]);
const ALTERNATE_SCREEN = new Set([47, 1047, 1049]);
/** Saving the cursor and synchronised output are actions, not state to carry over. */
const MOMENTARY = new Set([1048, 2026]);
const BRACKETED_PASTE = 2004;
const FULL_RESET = `${ESC}c`;
/** See `Modes.isInteractive`. */
export const RELEASES_TERMINAL = privateMode(BRACKETED_PASTE, false);

/** State that the latest matching sequence decides, and the sequence that undoes it. */
const SETTINGS: { pattern: RegExp; reset: Bytes }[] = [
  { pattern: /^\x1b\[>4(?:;\d*)?m$/, reset: `${CSI}>4m` }, // xterm's modified keys
  { pattern: /^\x1b[=>]$/, reset: `${ESC}>` }, // keypad
  { pattern: /^\x1b\[\d* q$/, reset: `${CSI}0 q` }, // cursor shape
  { pattern: /^\x1b\](?:12;[^?]|112\b)/, reset: `${ESC}]112\x07` }, // cursor colour
  { pattern: /^\x1b\](?:10;[^?]|110\b)/, reset: `${ESC}]110\x07` }, // foreground
  { pattern: /^\x1b\](?:11;[^?]|111\b)/, reset: `${ESC}]111\x07` }, // background
  { pattern: /^\x1b\]9;4;/, reset: `${ESC}]9;4;0\x07` }, // progress
  { pattern: /^\x1b\]22;/, reset: `${ESC}]22;default\x07` }, // pointer shape
  { pattern: /^\x1b\][02];/, reset: "" }, // title, which the display saves and restores for all TUIs at once
];

/** The terminal state that one program has set, followed from its output, so that it can be undone and set again. */
export class Modes {
  isAlternateScreen = false;
  /** In the order last changed, since the mouse modes replace each other. */
  private readonly privateModes = new Map<number, boolean>();
  private readonly settings = new Map<(typeof SETTINGS)[number], Bytes>();
  /** The kitty keyboard protocol keeps a stack of flags for each screen. The first entry is the one never pushed. */
  private keyboard = { main: [0], alternate: [0] };

  /** A TUI keeps bracketed paste on for as long as it has the terminal, and no longer. */
  get isInteractive(): boolean {
    return this.privateModes.get(BRACKETED_PASTE) === true;
  }

  /** With kitty's first flag, the Escape key has a sequence of its own and a lone ESC is always the start of one. */
  get disambiguatesEscape(): boolean {
    return ((this.keyboardStack.at(-1) ?? 0) & 1) === 1;
  }

  track(output: Bytes): void {
    for (const sequence of output.match(SEQUENCE) ?? []) {
      const final = sequence.at(-1);
      if (sequence === FULL_RESET) this.reset();
      else if (sequence.startsWith(`${CSI}?`) && (final === "h" || final === "l"))
        this.setPrivate(sequence, final === "h");
      else if (final === "u") this.setKeyboard(sequence);
      else if (sequence[1] !== "[" || sequence[2] === ">" || final === "q") this.setOther(sequence);
    }
  }

  /** Takes a terminal from its initial state to this one. */
  enter(): Bytes {
    const { main, alternate } = this.keyboard;
    return [
      pushKeyboard(main),
      this.isAlternateScreen ? `${CSI}?1049h${pushKeyboard(alternate)}` : onAlternateScreen(pushKeyboard(alternate)),
      ...[...this.privateModes].map(([mode, isSet]) => privateMode(mode, isSet)),
      ...this.settings.values(),
    ].join("");
  }

  /** Takes a terminal from this state to its initial one. */
  leave(): Bytes {
    const { main, alternate } = this.keyboard;
    return [
      // A hyperlink, colours or a scroll region may be in force in mid-frame. Setting the region moves the cursor.
      `${ESC}]8;;\x07${CSI}0m`,
      this.isAlternateScreen
        ? `${CSI}r${popKeyboard(alternate)}${CSI}?1049l`
        : `${ESC}7${CSI}r${ESC}8${onAlternateScreen(popKeyboard(alternate))}`,
      popKeyboard(main),
      ...this.changedModes().map(([mode, isSet]) => privateMode(mode, !isSet)),
      ...[...this.settings.keys()].map(({ reset }) => reset),
    ].join("");
  }

  private get keyboardStack(): number[] {
    return this.isAlternateScreen ? this.keyboard.alternate : this.keyboard.main;
  }

  private changedModes(): [number, boolean][] {
    return [...this.privateModes].filter(([mode, isSet]) => isSet !== SET_AT_START.has(mode));
  }

  /** The settings are kept, since terminals differ in which of them a reset takes. */
  private reset(): void {
    this.isAlternateScreen = false;
    this.privateModes.clear();
    this.keyboard = { main: [0], alternate: [0] };
  }

  private setPrivate(sequence: Bytes, isSet: boolean): void {
    for (const mode of sequence.slice(3, -1).split(";").map(Number)) {
      if (ALTERNATE_SCREEN.has(mode)) this.isAlternateScreen = isSet;
      else if (mode > 0 && Number.isSafeInteger(mode) && !MOMENTARY.has(mode)) {
        this.privateModes.delete(mode);
        this.privateModes.set(mode, isSet);
      }
    }
  }

  private setKeyboard(sequence: Bytes): void {
    const [, action, first, how] = /^\x1b\[([<=>])(\d{0,9})(?:;(\d*))?u$/.exec(sequence) ?? [];
    const stack = this.keyboardStack;
    const value = Number(first);
    if (action === ">") stack.push(value);
    if (action === "<") {
      stack.length = Math.max(0, stack.length - (value || 1));
      if (stack.length === 0) stack.push(0);
    }
    if (action === "=") {
      const flags = stack.pop() ?? 0;
      stack.push(how === "2" ? flags | value : how === "3" ? flags & ~value : value);
    }
  }

  private setOther(sequence: Bytes): void {
    const setting = SETTINGS.find(({ pattern }) => pattern.test(sequence));
    if (setting) this.settings.set(setting, sequence);
  }
}

function privateMode(mode: number, isSet: boolean): Bytes {
  return `${CSI}?${mode}${isSet ? "h" : "l"}`;
}

/** Flags that a program leaves on the alternate screen stay there, for whoever enters it next. */
function onAlternateScreen(output: Bytes): Bytes {
  return output && `${CSI}?1049h${output}${CSI}?1049l`;
}

function pushKeyboard([base, ...pushed]: number[]): Bytes {
  return (base ? `${CSI}=${base}u` : "") + pushed.map((flags) => `${CSI}>${flags}u`).join("");
}

function popKeyboard([base, ...pushed]: number[]): Bytes {
  return (pushed.length > 0 ? `${CSI}<${pushed.length}u` : "") + (base ? `${CSI}=0u` : "");
}
