import type { StartupPhase } from "../harness/events.ts";
import { parseChord } from "../terminal/chord.ts";
import { type Input, PASTE_END, PASTE_START } from "../terminal/input.ts";
import { decodeKey, isPress } from "../terminal/keys.ts";
import type { Pty } from "../terminal/pty.ts";
import { type Bytes, toBytes, toText } from "../terminal/sequences.ts";

const RETURN = parseChord("return");
const BACKSPACE = parseChord("backspace");
const CLEARING = [RETURN, parseChord("ctrl+c"), parseChord("ctrl+u")];
/** A key that follows held typing this closely is more of the same, whatever has come on screen in between. */
const TYPING_PAUSE_MS = 700;
const ECHO_WAIT_MS = 150;

/** The keys on their way to one TUI. While it starts, they are held so that they reach its composer and nothing else. */
export class Typing {
  phase: StartupPhase | undefined;
  private readonly held: Input[] = [];
  private lastHeldAt = Number.NEGATIVE_INFINITY;
  private isReplaying = false;
  private typed: Bytes = "";

  constructor(private readonly pty: Pty) {}

  /** What the keys suggest is in the composer. It errs towards there being something. */
  get draft(): string {
    return toText(this.typed).replaceAll(PASTE_START, "").replaceAll(PASTE_END, "");
  }

  get isHolding(): boolean {
    return this.held.length > 0;
  }

  send(input: Input): void {
    const answersDialog = this.phase === "dialog" && performance.now() - this.lastHeldAt > TYPING_PAUSE_MS;
    if (input.kind === "report" || answersDialog) return this.pty.write(input.bytes);
    if (!this.isReplaying && !this.isHolding && this.mayPass(input)) return this.write(input);
    if (input.kind === "key" && decodeKey(input.whole).action === "release") return;
    this.held.push(input);
    this.lastHeldAt = performance.now();
  }

  /** Takes over what an earlier launch had in its composer and still held, ahead of anything typed since. */
  inherit(draft: string, earlier: Typing): void {
    const bytes = PASTE_START + toBytes(draft) + PASTE_END;
    const pasted: Input[] = draft ? [{ kind: "paste", whole: bytes, bytes }] : [];
    this.held.unshift(...pasted, ...earlier.held.splice(0));
  }

  enter(phase: StartupPhase): void {
    this.phase = phase;
    void this.replay();
  }

  private mayPass(input: Input): boolean {
    return this.phase === "ready" || (this.phase === "composer" && !isPress(input.whole, RETURN));
  }

  /** TUIs take a burst of keys for a paste, and its Return for a line break, so each stretch waits for its echo. */
  private async replay(): Promise<void> {
    if (this.isReplaying) return;
    this.isReplaying = true;
    for (let next = this.held[0]; next && this.mayPass(next); next = this.held[0]) {
      const end = this.held.findIndex((input) => !isText(input));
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
    if (isText(input)) this.typed += input.bytes;
    else if (isPress(input.whole, BACKSPACE)) this.typed = toBytes([...this.draft].slice(0, -1).join(""));
    else if (CLEARING.some((chord) => isPress(input.whole, chord))) this.typed = "";
  }
}

function isText({ kind, whole }: Input): boolean {
  return kind === "paste" || /^[^\x00-\x1f\x7f]/.test(whole);
}
