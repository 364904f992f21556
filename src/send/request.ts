import type { HarnessEntry } from "../harness/registry.ts";
import { SendFailure } from "./failure.ts";

export type Mode = "closed" | "fork" | "open";

/** One end of a message, as the sender named it. */
export interface Address {
  agent: string;
  session: string | null;
}

export interface SendRequest {
  /** A label, and no more. */
  from: Address | undefined;
  /** `session` is an id, or the beginning of one. */
  to: { agent: string; session: string; entry: HarnessEntry };
  message: string;
  mode: Mode;
  model: string | undefined;
  isExported: boolean;
  /** Only sessions of this directory's checkout may be asked. */
  within?: string | undefined;
}

export const MOST_MESSAGE_BYTES = 64 * 1024;
export const DEFAULT_TIMEOUT_SECONDS = 600;

/** Reads `agent:session` or `agent`. A label goes into the envelope, so it has no room for words of its own. */
export function parseAddress(text: string): Address | undefined {
  const [, agent, session = null] = /^([\w.-]{1,64})(?::([\w.-]{1,128}))?$/.exec(text.trim()) ?? [];
  return agent ? { agent, session } : undefined;
}

/** A message as an editor saved it or a tool printed it, made plain. */
export function checkedMessage(text: string): string {
  if (Buffer.byteLength(text) > MOST_MESSAGE_BYTES) throw tooLarge();
  if (text.includes("\0")) throw notText();
  const message = Bun.stripANSI(text)
    .replace(/\r\n?/g, "\n")
    .replace(/^\s*\n/, "")
    .trimEnd();
  if (message) return message;
  throw SendFailure.invalid(
    "message-missing",
    "There is no message to send.",
    "Give it as an argument, with --message-file, or on standard input.",
  );
}

export function tooLarge(): SendFailure {
  const nextStep = "Put it in a file, and name that in the message.";
  return SendFailure.invalid("message-too-large", "The message is over the limit of 64 KiB.", nextStep);
}

export function notText(): SendFailure {
  return SendFailure.invalid("message-not-text", "The message is not UTF-8 text.", "Save it as UTF-8.");
}
