import { writeSync } from "node:fs";
import { codeOf } from "./errors.ts";

export const STDOUT = 1;
export const STDERR = 2;

/** Returns once all is written, so that an exit cuts nothing off. False means that the reader has gone. */
export function write(fd: number, text: string, encoding: BufferEncoding = "utf8"): boolean {
  for (let rest = Buffer.from(text, encoding); rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(fd, rest));
    } catch (error) {
      const code = codeOf(error);
      const isHungUp = fd <= STDERR && (code === "EIO" || code === "ENXIO");
      if (code === "EPIPE" || code === "ECONNRESET" || isHungUp) return false;
      // Another program that shares the pipe can have made it non-blocking.
      if (code !== "EAGAIN") throw error;
      Bun.sleepSync(1);
    }
  }
  return true;
}
