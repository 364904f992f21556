import { isatty } from "node:tty";
import { SendFailure } from "../../send/failure.ts";
import { checkedMessage, MOST_MESSAGE_BYTES, notText, tooLarge } from "../../send/request.ts";
import { messageOf } from "../../system/errors.ts";

const STDIN = 0;

/** The message, from the one place that the user named. Standard input is left alone unless it is that place. */
export async function readMessage(words: string[], file: string | undefined): Promise<string> {
  if (words.length > 0 && file !== undefined) {
    const problem = "There is both a message and a --message-file.";
    throw SendFailure.invalid("conflicting-options", problem, "Give one of them.");
  }
  const argument = words.join(" ");
  if (words.length > 0 && argument !== "-") return checkedMessage(argument);
  if (file === undefined || file === "-") return checkedMessage(isatty(STDIN) ? "" : decode(await head(Bun.stdin)));
  const bytes = await head(Bun.file(file)).catch((error) => {
    throw SendFailure.invalid("message-unreadable", `${file} cannot be read: ${messageOf(error)}.`, "Check the path.");
  });
  return checkedMessage(decode(bytes));
}

/** Stops just past the limit, since the input may be endless. */
async function head(source: Blob): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of source.stream()) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > MOST_MESSAGE_BYTES) break;
  }
  return Buffer.concat(chunks);
}

function decode(bytes: Buffer): string {
  if (bytes.length > MOST_MESSAGE_BYTES) throw tooLarge();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw notText();
  }
}
