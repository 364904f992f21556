import { messageOf, RelayError } from "../../system/errors.ts";
import type { HarnessEvent, SessionTurn } from "../events.ts";
import type { GatedPrompt, LaunchOptions } from "../harness.ts";
import { Activity } from "./activity.ts";
import { Feed } from "./feed.ts";
import { handoffPart, holdsHandoff, turnsOf } from "./history.ts";
import { type Selection, sessionInfo } from "./protocol.ts";
import { NEXT_STEP, read, refusal, Server, sessionPath } from "./server.ts";

/** How long a running turn gets to stop its commands when Relay ends. */
const ABORT_GRACE_MS = 500;
/** How long after its connections break the server's exit may be reported. */
const EXIT_LAG_MS = 500;

/** What the TUI and the engine share: a server, its events, and the way through the gate. */
export abstract class BackEnd {
  readonly server: Server;
  readonly feed: Feed;
  readonly activity = new Activity((event) => this.emit(event));
  private hasFailed = false;
  /** Called when the server has stored the next prompt. */
  private onStored: (() => void) | undefined;

  constructor(
    protected readonly launch: LaunchOptions,
    args: string[] = [],
    env: NodeJS.ProcessEnv = {},
  ) {
    this.server = new Server(launch, args, env);
    this.feed = new Feed(this.server, (line) => this.onLine(line));
    this.feed.ended.catch((error) => this.fail(error));
    // The agent's commands run in process groups of their own, and would outlive a server that is only signalled.
    launch.scope.defer(async () => {
      if (this.activity.workingSessions.length === 0) return;
      await Promise.race([this.interrupt().catch(() => {}), Bun.sleep(ABORT_GRACE_MS)]);
    });
  }

  protected abstract onLine(line: string): void;

  async *turns(session: string, onDamage: (problem: string) => void): AsyncGenerator<SessionTurn> {
    for await (const turn of turnsOf(this.server, session, onDamage)) {
      yield this.activity.isRunning(session, turn.id) ? { ...turn, outcome: undefined } : turn;
    }
  }

  holds(session: string, tag: string): Promise<boolean> {
    return holdsHandoff(this.server, session, tag);
  }

  async interrupt(): Promise<void> {
    await Promise.all(this.activity.workingSessions.map((id) => this.server.post(sessionPath(id, "/abort"))));
  }

  /** Waits at the gate, and gives the parts to put ahead of the prompt: the handoff, if there is one. */
  protected async passGate(prompt: Omit<GatedPrompt, "deliver">): Promise<object[]> {
    const parts: object[] = [];
    await this.feed.connected;
    await this.launch.listener.gate({ ...prompt, deliver: async (handoff) => void parts.push(handoffPart(handoff)) });
    return parts;
  }

  /** Sends a prompt of Relay's own, and resolves once the server has it. */
  protected async send(session: string, text: string, selection: Selection): Promise<void> {
    const parts = [...(await this.passGate({ session })), { type: "text", text }];
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    this.onStored = resolve;
    this.activity
      .admit(session, () => this.server.post(sessionPath(session, "/message"), { ...selection, parts }))
      .then(async (response) => (response.ok ? resolve() : reject(await refusal(response, "take the prompt"))))
      .catch(async (error) => reject(await this.explain(error)));
    await promise;
  }

  protected async createSession(): Promise<string> {
    return (await read(await this.server.post("/session"), sessionInfo, "create a session")).id;
  }

  protected emit(event: HarnessEvent): void {
    if (this.launch.scope.disposed) return;
    this.launch.listener.emit(event);
    if (event.type === "message" && event.message.role === "user") this.onStored?.();
  }

  protected async fail(cause: unknown): Promise<void> {
    if (this.launch.scope.disposed || this.hasFailed) return;
    this.hasFailed = true;
    this.emit({ type: "failed", error: await this.explain(cause) });
  }

  /** A broken connection mostly means that the server has died, and how it died says more. */
  private async explain(cause: unknown): Promise<RelayError> {
    if (cause instanceof RelayError) return cause;
    const death = await Promise.race([this.server.died, Bun.sleep(EXIT_LAG_MS)]);
    return death ?? new RelayError(`Relay lost OpenCode's server (${messageOf(cause)}).`, NEXT_STEP, { cause });
  }
}
