import { sentenceIn } from "../system/errors.ts";
import { formatTime } from "../system/time.ts";
import type { Ending } from "./events.ts";

/** Why a turn gave no answer, as a sentence. */
export function describeEnding(label: string, { outcome, error, resetsAt }: Ending): string {
  if (outcome === "interrupted") return `${label} was interrupted.`;
  if (outcome === "limited")
    return `${label} has hit a usage limit${resetsAt ? ` until ${formatTime(resetsAt)}` : ""}.`;
  return `${label} failed: ${sentenceIn(error ?? "it gave no reason")}.`;
}
