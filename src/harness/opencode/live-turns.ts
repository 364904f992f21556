import type { HarnessEvent, Message, Outcome } from "../events.ts";
import {
  callsOf,
  describeFailure,
  isOverflow,
  isOvertaken,
  outcomeOf,
  outcomeOfFailure,
  promptOf,
  replyOf,
} from "./mapping.ts";
import { type Failure, type MessageInfo, nameOfModel, type Part, type Step } from "./protocol.ts";

interface Turn {
  id: string;
  startedAt: number;
  prompt: Message;
  /** Its newest step that is not a summary. */
  step?: Step;
  files: Set<string>;
  hasOverflowed?: boolean;
}

/** A retry in progress. */
export interface Retry {
  resetsAt: number | undefined;
}

/** Reports the turns of one session as they happen. Several are open while prompts are queued. */
export class LiveTurns {
  private open: Turn[] = [];
  /** The turn to which each message of this run belongs. */
  private readonly owners = new Map<string, Turn>();
  /** A user message whose parts are still arriving, one event each. */
  private arriving: { info: MessageInfo; parts: Part[] } | undefined;
  private newestPrompt: MessageInfo | undefined;
  /** The replies that are streaming. Deltas do not say whether they are text or reasoning. */
  private readonly streaming = new Set<string>();
  private readonly reported = new Set<string>();
  private failure: Failure | undefined;

  constructor(
    private readonly session: string,
    private readonly emit: (event: HarnessEvent) => void,
  ) {}

  get isMidStep(): boolean {
    return this.open.some(({ step }) => step && !step.time.completed);
  }

  isOpen(turn: string): boolean {
    return this.open.some(({ id }) => id === turn);
  }

  onMessage(info: MessageInfo): void {
    if (info.role === "assistant") this.onStep(info);
    else this.onUserMessage(info);
  }

  onPart(part: Part): void {
    if (part.messageID === this.arriving?.info.id) this.arriving.parts.push(part);
    const turn = this.owners.get(part.messageID);
    if (!turn || !this.isOpen(turn.id) || part.messageID !== turn.step?.id || this.reported.has(part.id)) return;
    if (part.type === "text" && !part.time?.end) {
      this.streaming.add(part.id);
      return;
    }
    const message = replyOf(part);
    const calls = callsOf(part, turn.files);
    const where = { session: this.session, turn: turn.id };
    if (message || calls.length > 0) this.reported.add(part.id);
    if (message) this.emit({ type: "message", ...where, message });
    for (const call of calls) this.emit({ type: "tool", ...where, call });
  }

  onDelta(partID: string, text: string): void {
    if (this.streaming.has(partID)) this.emit({ type: "text", text });
  }

  onFailure(failure: Failure): void {
    if (this.open.length > 0) this.failure ??= failure;
  }

  /** Nothing marks a prompt's last part, but OpenCode updates the session once it has written them all. */
  flushPrompt(): void {
    if (!this.arriving) return;
    const { info, parts } = this.arriving;
    const prompt = promptOf(parts);
    const running = this.open.findLast(({ step }) => step);
    if (running && parts.some(isOverflow)) running.hasOverflowed = true;
    if (!prompt) return;
    this.arriving = undefined;
    if (running?.hasOverflowed && prompt.text.startsWith(running.prompt.text)) {
      running.hasOverflowed = false;
      return;
    }
    const turn = { id: info.id, startedAt: info.time.created, prompt, files: new Set<string>() };
    this.open.push(turn);
    this.owners.set(turn.id, turn);
    this.emit({ type: "message", session: this.session, turn: turn.id, message: prompt });
  }

  /** Ends every open turn. `retry` is the one that was under way when the session stopped. */
  end(retry: Retry | undefined): void {
    const step = this.open.at(-1)?.step;
    const failure = step?.error ?? this.failure;
    let outcome: Outcome = step ? outcomeOf(step) : "interrupted";
    if (failure && outcome !== "answered") outcome = outcomeOfFailure(failure);
    if (retry && outcome === "interrupted") outcome = "limited";
    const error = failure && outcomeOfFailure(failure) !== "interrupted" ? describeFailure(failure) : undefined;
    for (const { id } of this.open.splice(0)) {
      const ending = outcome === "answered" ? { outcome } : { outcome, error, resetsAt: retry?.resetsAt };
      this.emit({ type: "turn-ended", session: this.session, turn: id, ...ending, model: step && nameOfModel(step) });
    }
    this.failure = undefined;
    for (const each of [this.owners, this.streaming, this.reported]) each.clear();
  }

  private onUserMessage(info: MessageInfo): void {
    // Older prompts are announced again whenever their diffs are worked out.
    const newest = this.newestPrompt;
    if (newest && (info.id === newest.id || info.time.created < newest.time.created)) return;
    this.flushPrompt();
    this.newestPrompt = info;
    this.arriving = { info, parts: [] };
  }

  private onStep(step: Step): void {
    this.flushPrompt();
    if (step.summary) return;
    const isNew = !this.owners.has(step.id);
    // A step that follows a compaction answers a message of OpenCode's own, and continues the turn.
    const turn = this.owners.get(step.id) ?? this.owners.get(step.parentID) ?? this.open.at(-1);
    if (!turn) return;
    // OpenCode encodes an event only as it sends it, so a quick step can be complete when it is first announced.
    const isOld = isNew ? step.time.completed && step.time.created < turn.startedAt : step.id !== turn.step?.id;
    if (isOld) return;
    turn.step = step;
    this.owners.set(step.id, turn);
    if (!isNew) return;
    this.failure = undefined;
    this.endBefore(turn);
  }

  /** OpenCode goes on to a queued prompt without becoming idle. */
  private endBefore(current: Turn): void {
    this.open = this.open.filter(({ id, step, startedAt }) => {
      if (!step || startedAt >= current.startedAt || isOvertaken(step, current.startedAt)) return true;
      const ending = { outcome: outcomeOf(step), model: nameOfModel(step) };
      this.emit({ type: "turn-ended", session: this.session, turn: id, ...ending });
      return false;
    });
  }
}
