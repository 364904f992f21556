import type { HarnessEvent, SessionTurn } from "../events.ts";
import type { Connection, GatedPrompt, Handoff, LaunchOptions } from "../harness.ts";
import { Activity } from "./activity.ts";
import { readTurns } from "./history.ts";
import { unavailable } from "./locks.ts";
import { anything, type Thread, withThread } from "./protocol.ts";
import { rolloutHolds } from "./rollout.ts";
import { type AppServer, Refusal } from "./server.ts";

/** What Relay asks of Codex's back end, with a TUI or without. */
export abstract class CodexConnection implements Connection {
  readonly activity = new Activity((event) => this.emit(event));

  constructor(
    private readonly launch: LaunchOptions,
    readonly server: AppServer,
  ) {}

  /** The thread that `submit` sends to, loaded in the server. */
  protected abstract currentThread(): Promise<string>;

  emit(event: HarnessEvent): void {
    if (!this.launch.scope.disposed) this.launch.listener.emit(event);
  }

  /** Waits until a prompt may run. The caller then tells `activity.admit`. */
  gate(prompt: Omit<GatedPrompt, "deliver">): Promise<void> {
    return this.launch.listener.gate({ ...prompt, deliver: (handoff) => this.inject(prompt.session, handoff) });
  }

  turns(session: string, onDamage: (problem: string) => void): AsyncIterable<SessionTurn> {
    return readTurns(this.server, session, (turn) => this.activity.newest.get(session) === turn, onDamage);
  }

  async holds(session: string, tag: string): Promise<boolean> {
    const { path } = await this.thread("thread/read", { threadId: session });
    return path ? rolloutHolds(path, tag) : false;
  }

  async submit(text: string): Promise<void> {
    const threadId = await this.currentThread();
    await this.gate({ session: threadId });
    const sent = this.activity.admit(threadId);
    try {
      await this.server.request("turn/start", { threadId, input: [{ type: "text", text }] }, anything);
      sent(true);
    } catch (error) {
      sent(false);
      throw error;
    }
  }

  async interrupt(): Promise<void> {
    await this.activity.settled();
    await Promise.all(
      [...this.activity.running].map(async ([threadId, turn]) => {
        turn.isAbandoned = turn.isRetrying;
        try {
          await this.server.request("turn/interrupt", { threadId, turnId: turn.id }, anything);
          await turn.ended.promise;
        } catch (error) {
          // It is refused when the turn has just ended by itself.
          if (!(error instanceof Refusal)) throw error;
        }
      }),
    );
  }

  /** Reads or resumes a thread, or says why it is unavailable. */
  async thread(method: string, params: { threadId: string; [key: string]: unknown }): Promise<Thread> {
    try {
      return (await this.server.request(method, params, withThread)).thread;
    } catch (error) {
      throw (error instanceof Refusal && unavailable(params.threadId, error.reason)) || error;
    }
  }

  /** As a user message, which compaction keeps word for word. It shows in no transcript. */
  private async inject(threadId: string, { text }: Handoff): Promise<void> {
    const items = [{ type: "message", role: "user", content: [{ type: "input_text", text }] }];
    await this.server.request("thread/inject_items", { threadId, items }, anything);
  }
}
