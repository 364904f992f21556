import { stripVTControlCharacters } from "node:util";
import { RelayError, reasonOf } from "./errors.ts";

/** Something that a user writes, as errors speak of it. */
export interface Input {
  /** Begins a sentence. */
  name: string;
  mostKiB: number;
  /** The next step for one that is too large. */
  ifTooLarge: string;
}

export class BadInput extends RelayError {
  constructor(
    readonly reason: "too-large" | "not-text" | "unreadable",
    problem: string,
    nextStep: string,
  ) {
    super(problem, nextStep);
  }
}

/** Stops just past the limit, since the source may be endless. */
export async function readText(source: Pick<Blob, "stream">, input: Input): Promise<string> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  try {
    for await (const chunk of source.stream()) {
      chunks.push(chunk);
      length += chunk.length;
      if (length > input.mostKiB * 1024) break;
    }
  } catch (error) {
    throw unreadable(error, input);
  }
  return decodeText(Buffer.concat(chunks), input);
}

/** A byte order mark is dropped. */
export function decodeText(bytes: Uint8Array, input: Input): string {
  checkSize(bytes.length, input);
  const nextStep = "Save it as UTF-8, rather than as UTF-16 or Latin-1, or convert it with iconv.";
  // Zero bytes are valid UTF-8, but only binary data and UTF-16 have them.
  if (bytes.includes(0)) throw new BadInput("not-text", `${input.name} is not UTF-8 text: it has NUL bytes.`, nextStep);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new BadInput("not-text", `${input.name} is not UTF-8 text.`, nextStep);
  }
}

export function checkSize(bytes: number, { name, mostKiB, ifTooLarge }: Input): void {
  if (bytes <= mostKiB * 1024) return;
  const limit = mostKiB < 1024 ? `${mostKiB} KiB` : `${mostKiB / 1024} MiB`;
  throw new BadInput("too-large", `${name} is over the limit of ${limit}.`, ifTooLarge);
}

export function unreadable(error: unknown, { name }: Input): BadInput {
  return new BadInput("unreadable", `${name} cannot be read: ${reasonOf(error)}.`, "Check its path and permissions.");
}

/** A message as an editor saved it or a tool printed it, without colours, CRs or blank lines around it. */
export function plainText(text: string): string {
  // Bun.stripANSI would drop all that follows a stray U+009D, which is in any closing quote that was decoded wrongly.
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/^\s*\n/, "")
    .trimEnd();
}
