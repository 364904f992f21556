import { labelOf } from "../harness/registry.ts";
import { counted } from "../system/text.ts";
import type { Backlog } from "../task/ledger.ts";

export const KEPT_BACK =
  "This is still the earlier task, to keep what you wrote in the editor. A prompt returns to it.";

export function describeBacklog({ turnCount, harnesses, withdrawnCount }: Backlog): string | undefined {
  const parts = [
    turnCount > 0 && `${counted(turnCount, "turn")} from ${harnesses.map(labelOf).join(" and ")}`,
    withdrawnCount > 0 && `word of ${counted(withdrawnCount, "withdrawn turn")}`,
  ].filter(Boolean);
  return parts.length > 0 ? `Your next prompt carries ${parts.join(", and ")}.` : undefined;
}

export function describeLimit(label: string, isRetrying: boolean, resetsAt: number | undefined): string {
  if (isRetrying) return `${label} is retrying${resetsAt ? ` (next at ${timeOf(resetsAt)})` : ""}.`;
  return `${label} has hit its usage limit${resetsAt ? `, which resets at ${timeOf(resetsAt)}` : ""}.`;
}

/** Local time, with the day when it is not today. */
function timeOf(milliseconds: number): string {
  const date = new Date(milliseconds);
  const time = date.toTimeString().slice(0, 5);
  return date.toDateString() === new Date().toDateString() ? time : `${time} on ${date.toDateString().slice(0, -5)}`;
}
