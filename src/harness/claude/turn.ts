import type { Ending, Message, Outcome, ToolCall, TurnEvent } from "../events.ts";
import type { Entry } from "./rows.ts";

type Happening = { type: "message"; message: Message } | { type: "tool"; call: ToolCall };

/** Makes messages and tool calls of one turn's entries, in the same way whether they are live or read back. */
export class TurnFold {
  /** What the turn would count as if nothing more came. */
  outcome: Outcome = "interrupted";
  /** That of the turn's first row, unless Claude Code wrote that to itself: its headless stream leaves those out. */
  id: string | undefined;
  private readonly calls = new Map<string, Extract<Entry, { kind: "call" }>>();

  add(row: string, entry: Entry): Happening | undefined {
    if (entry.kind !== "start" || entry.message) this.id ??= row;
    switch (entry.kind) {
      case "start":
      case "steer":
        this.outcome = "interrupted";
        return entry.message && { type: "message", message: entry.message };
      case "reply":
        this.outcome = entry.isFinal ? "answered" : "interrupted";
        return { type: "message", message: { role: "assistant", text: entry.text } };
      case "call":
        this.outcome = "interrupted";
        this.calls.set(entry.id, entry);
        return undefined;
      case "result":
        this.outcome = "interrupted";
        return this.complete(entry);
      case "shell":
        this.outcome = "answered";
        return { type: "tool", call: { kind: "command", command: entry.command } };
      case "end":
        // The turn's duration is noted after some failures too.
        if (entry.ending.outcome !== "answered" || this.outcome === "interrupted") this.outcome = entry.ending.outcome;
        return undefined;
    }
  }

  private complete({ id, isError, text }: Extract<Entry, { kind: "result" }>): Happening | undefined {
    const { call, isBackground } = this.calls.get(id) ?? {};
    this.calls.delete(id);
    if (!call) return undefined;
    if (!isError) return { type: "tool", call: call.kind === "file" || isBackground ? call : { ...call, exitCode: 0 } };
    // Any other error means that the call was refused or stopped.
    const code = /^Exit code (\d+)/.exec(text)?.[1];
    return code && call.kind === "command" ? { type: "tool", call: { ...call, exitCode: Number(code) } } : undefined;
  }
}

/** A turn that is being reported as it happens. */
export class LiveTurn {
  isRetrying = false;
  model: string | undefined;
  /** Set when Relay ends the turn, which Claude Code would call an interruption whatever the cause. */
  wasStopped = false;
  private readonly fold = new TurnFold();

  /** `id` is given for more of an earlier turn. */
  constructor(
    readonly session: string,
    private readonly emit: (event: TurnEvent) => void,
    id?: string,
  ) {
    this.fold.id = id;
  }

  get id(): string | undefined {
    return this.fold.id;
  }

  add(row: string, entry: Entry): void {
    const happening = this.fold.add(row, entry);
    if (happening) this.emit({ session: this.session, turn: this.id ?? row, ...happening });
  }

  /** A call that one of its sub-agents made. */
  addCall(call: ToolCall): void {
    if (this.id) this.emit({ session: this.session, turn: this.id, type: "tool", call });
  }

  end(ending: Ending = { outcome: this.fold.outcome }): void {
    const isLimited = ending.outcome === "interrupted" && this.isRetrying && this.wasStopped;
    const outcome = isLimited ? "limited" : ending.outcome;
    // A turn in which nothing was said can still have met a limit.
    const { session, model, id = crypto.randomUUID() } = this;
    this.emit({ session, turn: id, type: "turn-ended", ...ending, outcome, model });
  }
}

/** Picks the files that sub-agents change out of their rows, for the trail of the turn that they work for. */
export class Delegated {
  private readonly fold = new TurnFold();

  add(row: string, entries: Entry[], turn: LiveTurn | undefined): void {
    for (const entry of entries) {
      const happening = this.fold.add(row, entry);
      if (happening?.type === "tool" && happening.call.kind === "file") turn?.addCall(happening.call);
    }
  }
}
