import { decodeKey, type KeyEvent } from "./keys.ts";
import { type Bytes, CSI, ESC, UNFINISHED_CHARACTER } from "./sequences.ts";

/** One thing that the terminal sent. */
export interface Input {
  /** A report is anything that is not typing: the mouse, focus, or the reply to a query. */
  kind: "key" | "paste" | "report";
  /** All of it, for recognising it. */
  whole: Bytes;
  /** What has not been passed on yet. It lacks the ESC if that came alone and went ahead. */
  bytes: Bytes;
  key?: KeyEvent | undefined;
}

export const PASTE_START = `${CSI}200~`;
export const PASTE_END = `${CSI}201~`;

const CHARACTER = String.raw`(?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^\x1b])`;
/** Only the openings that terminals really send, so that Alt+] followed by typing is not taken for one. */
const STRING = String.raw`(?:\]\d|P[\d>!]|_G)[^\x00-\x1f]*`;
const TOKEN = new RegExp(
  String.raw`\x1b(?:\[M[ -\xff]{3}|\[[0-?]*[ -/]*[@-~]|O[@-~]|${STRING}(?:\x07|\x1b\\)|${CHARACTER})?|${CHARACTER}`,
  "y",
);
const UNFINISHED = new RegExp(String.raw`\x1b(?:\[M[ -\xff]{0,2}|\[[0-?]*[ -/]*|[O\]P_]|${STRING}\x1b?)?$`, "y");
const REPORT = /^\x1b(?:\[(?:[?<>M]|[IO]$|.*[nty]$)|[\]P_].)/s;

/** An ESC and one more byte may be all of an Alt chord. Anything longer is surely cut, and its rest is on the way. */
const CHORD_WAIT_MS = 40;
const SEQUENCE_WAIT_MS = 500;

/** Splits what the terminal sends into keys, pastes and reports, wherever the reads happen to end. */
export class InputSplitter {
  private held: Bytes = "";
  /** Whether the ESC that `held` starts with has gone ahead as the Escape key. */
  private isEscapeSent = false;
  /** The last bytes of an open paste, in which its end marker may have begun. */
  private pasteTail: Bytes | undefined;
  private timer: Timer | undefined;

  constructor(
    private readonly onInput: (input: Input) => void,
    private readonly canHoldEscape: () => boolean,
  ) {}

  push(chunk: Bytes): void {
    clearTimeout(this.timer);
    this.split(this.held + chunk, false);
    if (!this.held) return;
    if (this.held === ESC && !this.isEscapeSent && !this.canHoldEscape()) {
      // Escape must not wait. If a sequence goes on from here after all, it is still recognised.
      this.emit("key", ESC);
      this.isEscapeSent = true;
    }
    this.timer = setTimeout(() => this.flush(), this.held.length > 2 ? SEQUENCE_WAIT_MS : CHORD_WAIT_MS);
  }

  /** Gives up waiting for the rest of a sequence. */
  flush(): void {
    clearTimeout(this.timer);
    this.split(this.held, true);
  }

  private split(bytes: Bytes, isFinal: boolean): void {
    let index = 0;
    while (index < bytes.length) {
      if (this.pasteTail !== undefined) {
        index += this.takePaste(this.pasteTail, bytes.slice(index));
        continue;
      }
      if (!isFinal && isUnfinished(bytes, index)) break;
      TOKEN.lastIndex = index;
      const token = TOKEN.exec(bytes)?.[0] ?? bytes.charAt(index);
      index += token.length;
      if (token === PASTE_START) this.pasteTail = "";
      // Escape and then a key is two presses, not an Alt chord, when they came apart.
      if (this.isEscapeSent && token.length > 1 && !/^\x1b[[O\]P_]./s.test(token)) {
        this.isEscapeSent = false;
        this.emit("key", token.slice(1));
      } else this.emit(token === PASTE_START ? "paste" : REPORT.test(token) ? "report" : "key", token);
    }
    this.held = bytes.slice(index);
  }

  /** Returns how many bytes belong to the paste. */
  private takePaste(tail: Bytes, bytes: Bytes): number {
    const end = (tail + bytes).indexOf(PASTE_END);
    const length = end < 0 ? bytes.length : end + PASTE_END.length - tail.length;
    this.pasteTail = end < 0 ? (tail + bytes).slice(-PASTE_END.length) : undefined;
    this.emit("paste", bytes.slice(0, length));
    return length;
  }

  private emit(kind: Input["kind"], whole: Bytes): void {
    const bytes = this.isEscapeSent ? whole.slice(1) : whole;
    this.isEscapeSent = false;
    if (bytes) this.onInput({ kind, whole, bytes, key: kind === "key" ? decodeKey(whole) : undefined });
  }
}

function isUnfinished(bytes: Bytes, index: number): boolean {
  UNFINISHED.lastIndex = index;
  if (UNFINISHED.test(bytes)) return true;
  if (bytes.length - index > 4) return false;
  const rest = bytes.slice(bytes[index] === ESC ? index + 1 : index);
  return UNFINISHED_CHARACTER.exec(rest)?.index === 0;
}
