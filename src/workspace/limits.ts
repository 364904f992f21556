import type { HarnessEvent } from "../harness/events.ts";
import { labelOf } from "../harness/registry.ts";
import { describeLimit } from "./notices.ts";

export type OnLimit = "notify" | "switch";

export const CONTINUE_PROMPT = "The previous agent was stopped by a usage limit. Continue from where it left off.";

export interface LimitsOptions {
  onLimit: OnLimit;
  keyName: string;
  /** The other installed members of the ring, starting with the one after this. */
  after(harness: string): string[];
  notice(text: string): void;
  /** Shows a harness, with the news, and sends it `CONTINUE_PROMPT`. */
  continueIn(harness: string, news: string): void;
}

/** Responds to usage limits and retry loops, once for each turn that meets one. */
export class Limits {
  /** Harnesses that have met a limit since the user's last prompt. Moving on ends when that is all of them. */
  private readonly exhausted = new Set<string>();

  constructor(private readonly options: LimitsOptions) {}

  hasMet(harness: string): boolean {
    return this.exhausted.has(harness);
  }

  follow(harness: string, event: HarnessEvent): void {
    if (event.type === "message" && event.message.role === "user") {
      if (event.message.text !== CONTINUE_PROMPT) this.exhausted.clear();
    } else if (event.type === "state" && event.state === "retrying") {
      if (!this.exhausted.has(harness)) this.respond(harness, describeLimit(labelOf(harness), true, event.resetsAt));
    } else if (event.type === "turn-ended" && event.outcome === "limited") {
      if (!this.exhausted.has(harness)) this.respond(harness, describeLimit(labelOf(harness), false, event.resetsAt));
    } else if (event.type === "turn-ended" && event.outcome === "answered") {
      this.exhausted.delete(harness);
    }
  }

  private respond(harness: string, problem: string): void {
    const { onLimit, keyName, after, notice, continueIn } = this.options;
    this.exhausted.add(harness);
    const next = after(harness).find((other) => !this.exhausted.has(other));
    if (!next) return notice(`${problem} There is no other harness left to try.`);
    if (onLimit === "notify") return notice(`${problem} ${keyName} takes the conversation to ${labelOf(next)}.`);
    continueIn(next, `${problem} ${labelOf(next)} continues.`);
  }
}
