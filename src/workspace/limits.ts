import type { HarnessEvent } from "../harness/events.ts";
import { labelOf } from "../harness/registry.ts";
import { isLongRetry } from "../task/engine-turn.ts";
import { describeLimit } from "./notices.ts";

export type OnLimit = "notify" | "switch";

export const CONTINUE_PROMPT = "The previous agent was stopped by a usage limit. Continue from where it left off.";

/** A retry that is over sooner was a hiccup, and no reason to take the turn away. */
const RETRY_LOOP_MS = 4000;

export interface LimitsOptions {
  onLimit: OnLimit;
  keyName: string;
  /** The other installed members of the ring, starting with the one after this. */
  after(harness: string): string[];
  notice(text: string): void;
  /** Whether the user has already sent a prompt to another harness, which will take over. */
  isPromptWaiting(): boolean;
  /** Shows a harness, with the news, and sends it `CONTINUE_PROMPT`. */
  continueIn(harness: string, news: string): void;
}

/** Responds to usage limits and retry loops, once for each turn that meets one. */
export class Limits {
  /** Harnesses that have met a limit since the user's last prompt. Moving on ends when that is all of them. */
  private readonly exhausted = new Set<string>();

  private readonly retries = new Map<string, Timer>();

  constructor(private readonly options: LimitsOptions) {}

  hasMet(harness: string): boolean {
    return this.exhausted.has(harness);
  }

  follow(harness: string, event: HarnessEvent): void {
    if (event.type === "message" && event.message.role === "user") {
      if (event.message.text !== CONTINUE_PROMPT) this.exhausted.clear();
    } else if (event.type === "state") {
      this.onState(harness, event);
    } else if (event.type === "turn-ended" && event.outcome === "limited") {
      this.respond(harness, describeLimit(labelOf(harness), false, event.resetsAt));
    } else if (event.type === "turn-ended" && event.outcome === "answered") {
      this.exhausted.delete(harness);
    }
  }

  /** Call when the harness no longer retries, or has stopped. */
  forgetRetry(harness: string): void {
    clearTimeout(this.retries.get(harness));
    this.retries.delete(harness);
  }

  private onState(harness: string, event: Extract<HarnessEvent, { type: "state" }>): void {
    if (event.state !== "retrying") return this.forgetRetry(harness);
    const respond = (): void => this.respond(harness, describeLimit(labelOf(harness), true, event.resetsAt));
    if (this.options.onLimit === "notify" || isLongRetry(event)) respond();
    else if (!this.retries.has(harness)) this.retries.set(harness, setTimeout(respond, RETRY_LOOP_MS));
  }

  private respond(harness: string, problem: string): void {
    const { onLimit, keyName, after, notice, isPromptWaiting, continueIn } = this.options;
    if (this.exhausted.has(harness)) return;
    this.exhausted.add(harness);
    if (isPromptWaiting()) return notice(problem);
    const next = after(harness).find((other) => !this.exhausted.has(other));
    if (!next) return notice(`${problem} There is no other harness left to try.`);
    if (onLimit === "notify") return notice(`${problem} ${keyName} takes the conversation to ${labelOf(next)}.`);
    continueIn(next, `${problem} ${labelOf(next)} continues.`);
  }
}
