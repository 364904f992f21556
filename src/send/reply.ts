import type { PostedReply } from "../harness/harness.ts";
import { sentenceIn } from "../system/errors.ts";
import { SendFailure } from "./failure.ts";

const MOST_REPLY_BYTES = 1024 * 1024;

/** The text of a turn that answered this message and no other. */
export function validReply(label: string, { outcome, error, resetsAt, text, isShared }: PostedReply): string {
  const look = "Look at the session before you send it again.";
  if (outcome === "limited") {
    const until = resetsAt ? ` until ${new Date(resetsAt).toJSON()}` : "";
    throw new SendFailure("usage-limit", `${label} has hit a usage limit${until}.`, "Ask again when it has reset.");
  }
  if (outcome === "failed") {
    throw new SendFailure("cli-failure", `${label} failed: ${sentenceIn(error ?? "it gave no reason")}.`, look);
  }
  if (outcome === "interrupted") throw new SendFailure("no-valid-reply", `${label} was interrupted.`, look, outcome);
  if (isShared) {
    const problem = `${label} took the message in one turn with another prompt, so no reply is its alone.`;
    throw new SendFailure("no-valid-reply", problem, look, "shared-turn");
  }
  if (!text.trim()) throw new SendFailure("no-valid-reply", `${label} ended its turn without a word.`, look, "empty");
  if (Buffer.byteLength(text) <= MOST_REPLY_BYTES) return text;
  throw new SendFailure("output-too-large", `${label}'s reply is over the limit of 1 MiB.`, "Ask for a shorter one.");
}
