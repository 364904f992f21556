import { isatty } from "node:tty";
import { SendFailure } from "../../send/failure.ts";
import { checkedMessage, MESSAGE } from "../../send/request.ts";
import { readText } from "../../system/input.ts";

const STDIN = 0;

/** The message, from the one place that the user named. Standard input is left alone unless it is that place. */
export async function readMessage(words: string[], file: string | undefined): Promise<string> {
  if (words.length > 0 && file !== undefined) {
    const problem = "There is both a message and a --message-file.";
    throw SendFailure.invalid("conflicting-options", problem, "Give one of them.");
  }
  const argument = words.join(" ");
  if (words.length > 0 && argument !== "-") return checkedMessage(argument);
  if (file !== undefined && file !== "-") {
    return checkedMessage(await readText(Bun.file(file), { ...MESSAGE, name: `The message in "${file}"` }));
  }
  return checkedMessage(isatty(STDIN) ? "" : await readText(Bun.stdin, MESSAGE));
}
