import { isatty } from "node:tty";
import { RelayError } from "../system/errors.ts";
import { checkSize, type Input, plainText, readText } from "../system/input.ts";
import { note } from "./output.ts";

const STDIN = 0;
/** Codex takes no more than this many characters. */
const PROMPT: Input = { name: "The message", mostKiB: 1024, ifTooLarge: "Put it in a file, and name that instead." };
/** A caller that leaves the pipe open by mistake would otherwise see nothing but a hang. */
const PATIENCE_MS = 3000;

/** The words, followed by whatever is piped in. */
export async function readPrompt(words: string[]): Promise<string> {
  const message = words.join(" ").trim();
  const piped = isatty(STDIN) ? "" : await readPiped();
  // A lone dash is the usual way to say "from standard input".
  const prompt = [message === "-" ? "" : message, piped].map(plainText).filter(Boolean).join("\n\n");
  if (!prompt) throw new RelayError("There is no message to send.", "Write `relay ask <message>`, or pipe one in.");
  checkSize(Buffer.byteLength(prompt), PROMPT);
  return prompt;
}

async function readPiped(): Promise<string> {
  using _ = setTimeout(note, PATIENCE_MS, "Waiting for the piped input to end. If there is none, add </dev/null.");
  return await readText(Bun.stdin, { ...PROMPT, name: "The piped input" });
}
