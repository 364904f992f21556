import { isatty } from "node:tty";
import { RelayError } from "../system/errors.ts";
import { note } from "./output.ts";

const STDIN = 0;
/** Codex takes no more than this many characters. */
const MOST_BYTES = 1024 * 1024;
/** A caller that leaves the pipe open by mistake would otherwise see nothing but a hang. */
const PATIENCE_MS = 3000;

/** The words, followed by whatever is piped in. */
export async function readPrompt(words: string[]): Promise<string> {
  const message = words.join(" ").trim();
  const piped = isatty(STDIN) ? "" : await readInput();
  // A lone dash is the usual way to say "from standard input".
  const prompt = [message === "-" ? "" : message, piped.trimEnd()].filter(Boolean).join("\n\n");
  if (!prompt) throw new RelayError("There is no message to send.", "Write `relay ask <message>`, or pipe one in.");
  if (Buffer.byteLength(prompt) > MOST_BYTES) throw tooLong();
  if (prompt.includes("\0"))
    throw new RelayError("The piped input is not UTF-8 text.", "Name the file in the message.");
  return prompt;
}

async function readInput(): Promise<string> {
  const waiting = "Waiting for the piped input to end. If there is none, add </dev/null.";
  const timer = setTimeout(() => note(waiting), PATIENCE_MS);
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of Bun.stdin.stream()) {
    length += chunk.length;
    if (length > MOST_BYTES) throw tooLong();
    chunks.push(chunk);
  }
  clearTimeout(timer);
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function tooLong(): RelayError {
  return new RelayError("The message is over the limit of 1 MiB.", "Put it in a file, and name that in the message.");
}
