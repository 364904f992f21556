import * as z from "zod/mini";
import { sentenceIn } from "../../system/errors.ts";
import type { Ending, Outcome } from "../events.ts";
import type { Turn, TurnError } from "./protocol.ts";

/** `resetsAt` is what the account's rate limits last said. */
export function endingOf(turn: Turn, resetsAt?: number): Ending {
  const { error } = turn;
  return {
    outcome: outcomeOf(turn),
    error: error ? sentenceIn(error.message) : undefined,
    resetsAt: error?.codexErrorInfo === "usageLimitExceeded" ? (resetsAt ?? resetNamedIn(error)) : undefined,
  };
}

export function outcomeOf({ status, error }: Turn): Outcome {
  if (status === "completed") return "answered";
  if (status !== "failed") return "interrupted";
  return error && isLimit(error) ? "limited" : "failed";
}

/** Without rate-limit headers, the only trace of the reset is a local time in the message: the day's, or a date's. */
export function resetNamedIn({ message }: TurnError): number | undefined {
  const [, day, time] = /try again at (?:(\w+ \d+\w\w, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  if (!time) return undefined;
  return Date.parse(`${day?.replace(/\w\w,/, ",") ?? new Date().toDateString()} ${time}`) || undefined;
}

const tooManyRequests = z.record(z.string(), z.object({ httpStatusCode: z.literal(429) }));

function isLimit({ codexErrorInfo: kind }: TurnError): boolean {
  return typeof kind === "string" ? kind.endsWith("LimitExceeded") : z.safeParse(tooManyRequests, kind).success;
}
