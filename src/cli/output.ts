import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { codeOf } from "../system/errors.ts";
import { printableJson } from "../system/json.ts";
import { printable } from "../system/text.ts";

export const STDOUT = 1;
export const STDERR = 2;
const CHUNK_LENGTH = 65_536;
const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

/** Colour is kept apart from text, so that all text can be made printable on its way out. */
export type Span = string | { text: string; style: keyof typeof STYLES };

const hasColour = isatty(STDOUT) && !process.env.NO_COLOR && process.env.TERM !== "dumb";

/** Prints one line of data. */
export function print(...spans: Span[]): void {
  write(STDOUT, line(...spans));
}

export function printJson(value: unknown): void {
  write(STDOUT, `${printableJson(value)}\n`);
}

/** Prints each row on one line, in aligned columns. */
export function printTable(rows: Span[][]): void {
  const widths: number[] = [];
  const measured = rows.map((row) =>
    row.map((cell, column) => {
      const text = render(cell).replace(/[\n\t]/g, " ");
      const width = Bun.stringWidth(text);
      if (column < row.length - 1) widths[column] = Math.max(widths[column] ?? 0, width);
      return { text, width };
    }),
  );
  const lines = measured.map((row) =>
    row.map(({ text, width }, column) => text + " ".repeat(Math.max(0, (widths[column] ?? 0) - width))).join("  "),
  );
  writeAll(
    STDOUT,
    lines.map((text) => `${text.trimEnd()}\n`),
  );
}

/** Says something beside the data. */
export function note(text: string): void {
  write(STDERR, `${printable(text)}\n`);
}

export function line(...spans: Span[]): string {
  return `${spans.map(render).join("")}\n`;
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
      const code = codeOf(error);
      if (code === "EPIPE" || code === "ECONNRESET" || (code === "EIO" && fd <= STDERR)) return false;
      // Another program that shares the pipe can have made it non-blocking.
      if (code !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
  return true;
}

function render(span: Span): string {
  if (typeof span === "string") return printable(span);
  return hasColour ? `\x1b[${STYLES[span.style]}m${printable(span.text)}\x1b[0m` : printable(span.text);
}
