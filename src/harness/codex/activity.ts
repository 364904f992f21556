import * as z from "zod/mini";
import type { HarnessEvent, State } from "../events.ts";
import { endingOf } from "./outcome.ts";
import { ofItem, parseMessage, type Settings, settings, type Turn, turn, withThreadId } from "./protocol.ts";
import { Transcript } from "./transcript.ts";

interface RunningTurn {
  id: string;
  isRetrying: boolean;
  /** Relay is ending its retries. */
  isAbandoned: boolean;
  /** The model that Codex has turned to in place of the thread's own. */
  reroutedTo?: string;
  ended: PromiseWithResolvers<void>;
}

const ofTurn = z.object({ threadId: z.string(), turn });
const ofReroute = z.object({ threadId: z.string(), toModel: z.string() });
const ofSettings = z.object({
  threadId: z.string(),
  threadSettings: z.extend(z.omit(settings, { sandbox: true }), { sandboxPolicy: settings.shape.sandbox }),
});
const ofError = z.object({ threadId: z.string(), willRetry: z.boolean() });
const ofStatus = z.object({
  threadId: z.string(),
  status: z.object({ type: z.string(), activeFlags: z.optional(z.array(z.string())) }),
});
const ofGoal = z.object({ threadId: z.string(), goal: z.object({ status: z.string() }) });
const usage = z.nullish(z.object({ usedPercent: z.number(), resetsAt: z.nullish(z.number()) }));
const ofLimits = z.object({ rateLimits: z.object({ primary: usage, secondary: usage }) });

/** Codex accepts a request before it starts the turn, and a few that it accepts start none. */
const TURN_START_MS = 5000;

/** Follows what all of a server's threads are doing, and reports it in Relay's words. */
export class Activity {
  readonly transcript = new Transcript((event) => this.emit(event));
  readonly settings = new Map<string, Settings>();
  /** Threads that the TUI keeps for itself, as for writing a title. They are not even work. */
  readonly ignored = new Set<string>();
  readonly running = new Map<string, RunningTurn>();
  /** The newest turn that each thread has run here. */
  readonly newest = new Map<string, Turn>();
  /** Threads that Codex calls active, and whether each waits for the user. */
  private readonly active = new Map<string, boolean>();
  /** Threads with a `/goal`, for which Codex starts one turn after another. */
  private readonly pursuing = new Set<string>();
  private readonly expected = new Map<string, Timer>();
  private inFlight = 0;
  private change = Promise.withResolvers<void>();
  private resetsAt: number | undefined;
  private state: State = "idle";

  private readonly handlers: Record<string, (params: unknown) => void> = {
    "turn/started": on(ofTurn, ({ threadId, turn }) => this.begin(threadId, turn)),
    "turn/completed": on(ofTurn, ({ threadId, turn }) => this.end(threadId, turn)),
    "item/started": on(withThreadId, ({ threadId }) => this.setRetrying(threadId, false)),
    "item/completed": on(ofItem, ({ threadId, turnId, item }) => this.transcript.add(threadId, turnId, item)),
    error: on(ofError, ({ threadId, willRetry }) => this.setRetrying(threadId, willRetry)),
    "thread/closed": on(withThreadId, ({ threadId }) => this.forget(threadId)),
    "thread/settings/updated": on(ofSettings, ({ threadId, threadSettings: { sandboxPolicy, ...rest } }) =>
      this.settings.set(threadId, { ...rest, sandbox: sandboxPolicy }),
    ),
    "model/rerouted": on(ofReroute, ({ threadId, toModel }) => {
      const turn = this.running.get(threadId);
      if (turn) turn.reroutedTo = toModel;
    }),
    "thread/status/changed": on(ofStatus, ({ threadId, status }) => {
      if (status.type !== "active" || this.ignored.has(threadId)) this.active.delete(threadId);
      else this.active.set(threadId, Boolean(status.activeFlags?.length));
    }),
    "thread/goal/cleared": on(withThreadId, ({ threadId }) => this.pursuing.delete(threadId)),
    "thread/goal/updated": on(ofGoal, ({ threadId, goal }) => {
      if (goal.status === "active") this.pursuing.add(threadId);
      else this.pursuing.delete(threadId);
    }),
    "thread/reverted": on(withThreadId, ({ threadId }) => {
      if (this.transcript.sessions.has(threadId)) this.emit({ type: "rewound", session: threadId });
    }),
    "account/rateLimits/updated": on(ofLimits, ({ rateLimits: { primary, secondary } }) => {
      const resets = [primary, secondary].map((usage) => (usage && usage.usedPercent >= 100 && usage.resetsAt) || 0);
      this.resetsAt = Math.max(...resets) * 1000 || undefined;
    }),
  };

  constructor(private readonly emit: (event: HarnessEvent) => void) {}

  get isIdle(): boolean {
    return this.state === "idle";
  }

  /** Takes any message of the server's, and parses only those that matter. */
  observe(line: string, method = ""): void {
    if (!Object.hasOwn(this.handlers, method)) return;
    this.handlers[method]?.(parseMessage(line)?.params);
    this.report();
  }

  /** Counts a request that has passed the gate as work. Call the result with whether a turn should follow it. */
  admit(thread: string): (startsTurn: boolean) => void {
    const before = this.newest.get(thread);
    this.inFlight++;
    this.report();
    return (startsTurn) => {
      this.inFlight--;
      if (startsTurn && !this.running.has(thread) && this.newest.get(thread) === before) this.expect(thread);
      this.report();
    };
  }

  /** Resolves once every admitted request has become a turn, or has come to nothing. */
  async settled(): Promise<void> {
    while (this.inFlight > 0 || [...this.expected.keys()].some((thread) => !this.running.has(thread))) {
      await this.change.promise;
    }
  }

  /** Whether a prompt sent now would join another's turn. */
  isBusy(thread: string): boolean {
    return this.inFlight > 0 || this.expected.has(thread) || this.running.has(thread);
  }

  async untilFree(thread: string, signal?: AbortSignal): Promise<void> {
    const wake = () => this.report();
    signal?.addEventListener("abort", wake);
    while (this.isBusy(thread) && !signal?.aborted) await this.change.promise;
    signal?.removeEventListener("abort", wake);
  }

  private expect(thread: string): void {
    const giveUp = () => {
      this.expected.delete(thread);
      this.report();
    };
    clearTimeout(this.expected.get(thread));
    this.expected.set(thread, setTimeout(giveUp, TURN_START_MS).unref());
  }

  private begin(thread: string, turn: Turn): void {
    if (this.ignored.has(thread)) return;
    const ended = this.running.get(thread)?.ended ?? Promise.withResolvers<void>();
    this.running.set(thread, { id: turn.id, isRetrying: false, isAbandoned: false, ended });
    this.newest.set(thread, turn);
    this.transcript.begin(thread, turn);
  }

  private end(session: string, turn: Turn): void {
    const running = this.running.get(session);
    const ending = endingOf(turn, this.resetsAt);
    if (ending.outcome === "interrupted" && running?.isAbandoned) ending.outcome = "limited";
    this.transcript.end(session, turn.id, {
      ...ending,
      model: running?.reroutedTo ?? this.settings.get(session)?.model,
    });
    this.forget(session);
    if (this.pursuing.has(session) && turn.status === "completed") this.expect(session);
  }

  private forget(thread: string): void {
    this.running.get(thread)?.ended.resolve();
    this.running.delete(thread);
    clearTimeout(this.expected.get(thread));
    this.expected.delete(thread);
  }

  private setRetrying(thread: string, isRetrying: boolean): void {
    const turn = this.running.get(thread);
    if (turn) turn.isRetrying = isRetrying;
  }

  private report(): void {
    this.change.resolve();
    this.change = Promise.withResolvers();
    const state = this.currentState();
    if (state === this.state) return;
    this.state = state;
    if (state === "idle") this.transcript.rest();
    this.emit({ type: "state", state });
  }

  /** Codex calls a thread idle just before it completes the turn, so both count. */
  private currentState(): State {
    if ([...this.active.values()].includes(true)) return "needs-user";
    if ([...this.running.values()].some(({ isRetrying }) => isRetrying)) return "retrying";
    return this.inFlight + this.expected.size + this.running.size + this.active.size > 0 ? "working" : "idle";
  }
}

/** A notification that is not as expected is passed over. */
function on<T>(shape: z.ZodMiniType<T>, handle: (params: T) => void): (params: unknown) => void {
  return (params) => {
    const { data } = z.safeParse(shape, params);
    if (data) handle(data);
  };
}
