import type { StartupPhase } from "../harness/events.ts";
import { ENTER_KEYS, parseChord } from "../terminal/chord.ts";
import { type Input, PASTE_END, PASTE_START } from "../terminal/input.ts";
import { isPress } from "../terminal/keys.ts";
import type { Pty } from "../terminal/pty.ts";
import { type Bytes, toBytes, toText } from "../terminal/sequences.ts";

const BACKSPACE = parseChord("backspace");
const CLEAR_LINE = parseChord("ctrl+u");
const CTRL_C = parseChord("ctrl+c");
const LINE_BREAKS = ["shift+return", "alt+return", "ctrl+j"].map(parseChord);
/** A key that follows early typing this closely is more of the same, whatever has come on screen in between. */
export const TYPING_PAUSE_MS = 700;
const ECHO_WAIT_MS = 150;

/** The keys on their way to one TUI. While it starts, they are held so that they reach its composer and nothing else. */
export class Typing {
  phase: StartupPhase | undefined;
  private held: Input[] = [];
  private lastEarlyAt = Number.NEGATIVE_INFINITY;
  private isReplaying = false;
  private typed: Bytes = "";

  /** `isAsked`: whether an approval or a question takes the keys, in place of the composer. */
  constructor(
    private readonly pty: Pty,
    private readonly isAsked: () => boolean,
  ) {}

  /** What the keys suggest is in the composer. It errs towards there being something. */
  get draft(): string {
    return toText(withoutMarkers(this.typed));
  }

  get isHolding(): boolean {
    return this.held.length > 0;
  }

  send(input: Input): void {
    const answersDialog = this.phase === "dialog" && performance.now() - this.lastEarlyAt > TYPING_PAUSE_MS;
    if (input.kind === "report" || answersDialog) return this.pty.write(input.bytes);
    if (this.phase !== "ready") this.lastEarlyAt = performance.now();
    if (!this.isReplaying && !this.isHolding && this.mayPass(input)) return this.write(input);
    if (input.key?.action === "release") return;
    this.held.push(input);
  }

  /** Takes over what an earlier launch had in its composer and still held, ahead of anything typed since. */
  inherit(draft: string, earlier: Typing): void {
    this.held = [...pasteOf(toBytes(draft)), ...earlier.held.splice(0), ...this.held];
  }

  /** Takes the text that was typed for a harness which did not start. It was meant for that one, so it is not sent. */
  salvage(failed: Typing): void {
    const held = failed.held.map(textOf);
    for (const input of pasteOf(withoutMarkers(failed.typed + held.join("")))) this.send(input);
  }

  enter(phase: StartupPhase): void {
    this.phase = phase;
    void this.replay();
  }

  /** Until the gate stands only plain editing passes, since the user can have bound any other key to sending. */
  private mayPass(input: Input): boolean {
    if (this.phase !== "composer") return this.phase === "ready";
    return textOf(input) !== "" || isPress(input.key, BACKSPACE, CTRL_C);
  }

  /** TUIs take a burst of keys for a paste, and its Return for a line break, so each stretch waits for its echo. */
  private async replay(): Promise<void> {
    if (this.isReplaying) return;
    this.isReplaying = true;
    for (let next = this.held[0]; next && this.mayPass(next); next = this.held[0]) {
      const end = this.held.findIndex((input) => !textOf(input));
      const stretch = this.held.splice(0, end < 0 ? this.held.length : Math.max(end, 1));
      for (const input of stretch) this.write(input);
      if (this.isHolding) await this.settled();
    }
    this.isReplaying = false;
  }

  private async settled(): Promise<void> {
    await this.pty.nextOutput(ECHO_WAIT_MS);
    // Codex goes on taking Return for a line break for 120 ms after a burst.
    await Bun.sleep(ECHO_WAIT_MS);
  }

  private write(input: Input): void {
    this.pty.write(input.bytes);
    if (this.isAsked()) return;
    const { key } = input;
    if (textOf(input)) this.typed += textOf(input);
    else if (isPress(key, ...LINE_BREAKS)) this.typed += "\n";
    else if (isPress(key, CLEAR_LINE)) this.typed = this.typed.slice(0, lastLineBreak(this.typed));
    else if (isPress(key, BACKSPACE)) this.typed = withoutLastCharacter(withoutMarkers(this.typed));
    else if (isPress(key, ...ENTER_KEYS, CTRL_C)) this.typed = "";
  }
}

function pasteOf(text: Bytes): Input[] {
  const bytes = PASTE_START + text + PASTE_END;
  return text ? [{ kind: "paste", whole: bytes, bytes }] : [];
}

function withoutMarkers(typed: Bytes): Bytes {
  return typed.replaceAll(PASTE_START, "").replaceAll(PASTE_END, "");
}

function withoutLastCharacter(typed: Bytes): Bytes {
  return typed.slice(0, -4) + typed.slice(-4).replace(/[^\x80-\xbf]?[\x80-\xbf]*$/, "");
}

/** Terminals paste a line break as a carriage return. */
function lastLineBreak(typed: Bytes): number {
  return Math.max(typed.lastIndexOf("\n"), typed.lastIndexOf("\r"), 0);
}

function textOf({ kind, bytes, key }: Input): Bytes {
  return kind === "paste" ? bytes : (key?.text ?? "");
}
