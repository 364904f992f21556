import { describeEnding } from "../harness/ending.ts";
import type { PostedReply } from "../harness/harness.ts";
import { SendFailure } from "./failure.ts";

const MOST_REPLY_BYTES = 1024 * 1024;

/** The text of a turn that answered this message and no other. */
export function validReply(label: string, reply: PostedReply): string {
  const { outcome, text, isShared } = reply;
  const look = "Look at the session before you send it again.";
  if (outcome !== "answered") {
    const problem = describeEnding(label, reply);
    if (outcome === "limited") throw new SendFailure("usage-limit", problem, "Ask again when it has reset.");
    if (outcome === "failed") throw new SendFailure("cli-failure", problem, look);
    throw new SendFailure("no-valid-reply", problem, look, outcome);
  }
  if (isShared) {
    const problem = `${label} took the message in one turn with another prompt, so no reply is its alone.`;
    throw new SendFailure("no-valid-reply", problem, look, "shared-turn");
  }
  if (!text.trim()) throw new SendFailure("no-valid-reply", `${label} ended its turn without a word.`, look, "empty");
  if (Buffer.byteLength(text) <= MOST_REPLY_BYTES) return text;
  throw new SendFailure("output-too-large", `${label}'s reply is over the limit of 1 MiB.`, "Ask for a shorter one.");
}
