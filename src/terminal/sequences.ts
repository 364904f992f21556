/**
 * Terminal traffic is held as latin1 strings, one character to a byte, so that whatever Relay does not act on passes
 * unchanged, valid UTF-8 or not.
 */
export type Bytes = string;

export const ESC = "\x1b";
export const CSI = "\x1b[";

export function toBytes(text: string): Bytes {
  return Buffer.from(text).toString("latin1");
}

export function toText(bytes: Bytes): string {
  return Buffer.from(bytes, "latin1").toString();
}

/** A control sequence, a control string (OSC, DCS, APC, PM) or a short escape, as ECMA-48 defines them. */
export const SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]+[0-~]|[0-OQ-Z\\`-~])/g;

const UNFINISHED_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*|[\]P_^][^\x07\x1b]*\x1b?|[ -/]*)$/;
export const UNFINISHED_CHARACTER = /(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/;

/** Past this, a control string (an image, a clipboard) is passed on in pieces rather than held. */
const MOST_HELD = 64 * 1024;

/** Regroups a program's output so that no chunk ends inside a sequence or a character, and a switch cannot either. */
export class OutputChunker {
  private held: Bytes = "";

  push(chunk: Bytes): Bytes {
    const bytes = this.held + chunk;
    const unfinished = (UNFINISHED_SEQUENCE.exec(bytes) ?? UNFINISHED_CHARACTER.exec(bytes.slice(-3)))?.[0] ?? "";
    this.held = unfinished.length > MOST_HELD ? "" : unfinished;
    return bytes.slice(0, bytes.length - this.held.length);
  }
}

/** What is left of output without its sequences and control characters. */
export function visibleText(bytes: Bytes): string {
  return toText(bytes.replace(SEQUENCE, "")).replace(/[^\P{Cc}\n]/gu, "");
}
