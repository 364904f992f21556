import { writeSync } from "node:fs";
import { codeOf } from "../system/errors.ts";
import { printable } from "../system/text.ts";

export interface OutputOptions {
  json?: boolean;
}

export const STDOUT = 1;
export const STDERR = 2;
const CHUNK_LENGTH = 65_536;

/** Prints lines of data. */
export function print(...lines: string[]): void {
  write(STDOUT, lines.map((line) => `${printable(line)}\n`).join(""));
}

/** Says something beside the data. */
export function note(line: string): void {
  write(STDERR, `${printable(line)}\n`);
}

export function printJson(value: unknown): void {
  write(STDOUT, `${toJson(value)}\n`);
}

/** JSON escapes only the controls below the space, and terminals obey those above the tilde too. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

/** Writes text of any length as it is made, and stops making it once nobody reads. */
export function writeAll(fd: number, pieces: Iterable<string>): void {
  let chunk = "";
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    if (!write(fd, chunk)) return;
    chunk = "";
  }
  write(fd, chunk);
}

/** Returns once all is written, so that an exit cuts nothing off. False means that the reader has gone. */
export function write(fd: number, text: string): boolean {
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(fd, rest));
    } catch (error) {
      if (codeOf(error) === "EPIPE") return false;
      // Another program that shares the pipe can have made it non-blocking.
      if (codeOf(error) !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
  return true;
}
