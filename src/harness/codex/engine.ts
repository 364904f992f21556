import * as z from "zod/mini";
import type { Engine, EngineOptions, Model, SubmitOptions } from "../harness.ts";
import { answer, type Person } from "./approvals.ts";
import { CodexConnection } from "./connection.ts";
import { gatewayConfig } from "./gateway.ts";
import { programIn } from "./install.ts";
import { listModels } from "./models.ts";
import { type Opened, ofItem, opened, parseMessage, withThreadId } from "./protocol.ts";
import { AppServer } from "./server.ts";
import { viewOf } from "./views.ts";

/** Codex would keep a thread loaded, and locked, for a minute after its last client has left. */
export const UNLOAD_AT_ONCE = { thread_unload_delay_secs: 0 };

const delta = z.object({ threadId: z.string(), delta: z.string() });
const unsubscribed = z.object({ status: z.string() });
const loadedThreads = z.object({ data: z.array(z.string()) });

export async function connect(options: EngineOptions): Promise<Engine> {
  const { hardening, session } = options;
  const engine = hardening
    ? new (await import("./hardened.ts")).HardenedEngine(options, hardening)
    : new CodexEngine(options);
  await engine.server.greet();
  await engine.use(session);
  return engine;
}

/** One back end that runs one session after another. */
export class CodexEngine extends CodexConnection implements Engine {
  protected readonly person: Person;
  /** The thread that has to be let go of. */
  protected held: string | undefined;
  private session: string | undefined;
  private loading: Promise<string> | undefined;
  private readonly closing = new Map<string, () => void>();

  constructor(
    protected readonly options: EngineOptions,
    server = new AppServer(options, programIn(options.directory, options.program)),
  ) {
    super(options, server);
    this.person = options;
    server.onMessage = (line, method) => this.receive(line, method);
  }

  override async submit(text: string, options: SubmitOptions = {}): Promise<void> {
    const wanted = options.model ?? this.options.model;
    const model = wanted === null ? (await this.models()).find(({ isDefault }) => isDefault)?.id : wanted;
    // Not before the first prompt: resuming locks a thread, and runs what is queued in it.
    this.loading ??= this.loadCurrent(model);
    await this.prompt(await this.loading, text, { ...options, model });
  }

  async use(session: string | undefined): Promise<void> {
    await this.loading?.catch(() => undefined);
    if (this.held) await this.unload(this.held);
    if (session) await this.thread(session);
    this.session = session;
  }

  models(): Promise<Model[]> {
    return listModels(this.server, this.options.directory);
  }

  /** Resolves once the thread is saved and unlocked. */
  async close(threadId: string): Promise<void> {
    const closed = new Promise<void>((resolve) => this.closing.set(threadId, resolve));
    const { status } = await this.server.request("thread/unsubscribe", { threadId }, unsubscribed);
    if (status === "unsubscribed") await this.server.unlessDead(closed);
    this.closing.delete(threadId);
  }

  protected load(session: string | undefined, model: string | undefined): Promise<Opened> {
    const config = { ...gatewayConfig(this.options.gateway), ...UNLOAD_AT_ONCE };
    // The directory is the server's own. Naming it here would make Codex save it as trusted.
    if (!session) return this.server.request("thread/start", { model, config, threadSource: "user" }, opened);
    return this.open("thread/resume", session, { config });
  }

  protected async unload(threadId: string): Promise<void> {
    await this.close(threadId);
    this.activity.transcript.sessions.delete(threadId);
    this.held = undefined;
    this.loading = undefined;
    // Its sub-agents would stay for as long as the server does.
    const { data } = await this.server.request("thread/loaded/list", {}, loadedThreads);
    await Promise.all(data.map((threadId) => this.server.request("thread/unsubscribe", { threadId }, unsubscribed)));
  }

  private async loadCurrent(model: string | undefined): Promise<string> {
    try {
      const { thread, ...settings } = await this.load(this.session, model);
      this.held = thread.id;
      this.activity.settings.set(thread.id, settings);
      this.activity.transcript.sessions.set(thread.id, (thread.ephemeral && this.session) || thread.id);
      return thread.id;
    } catch (error) {
      // A session that is open elsewhere now may be free for the next prompt.
      this.loading = undefined;
      throw error;
    }
  }

  private receive(line: string, method: string | undefined): void {
    const { id, params } = parseMessage(line) ?? {};
    const isOfSession = (thread: string) => this.activity.transcript.sessions.has(thread);
    if (method === "item/agentMessage/delta") {
      const { data } = z.safeParse(delta, params);
      if (data && isOfSession(data.threadId)) this.emit({ type: "text", text: data.delta });
    } else if (method === "item/started" || method === "item/completed") {
      const { data } = z.safeParse(ofItem, params);
      const view = data && viewOf(data.item, method === "item/completed");
      if (view) this.emit({ type: "tool-view", view });
    } else if (method === "thread/closed") {
      this.closing.get(z.safeParse(withThreadId, params).data?.threadId ?? "")?.();
    } else if (method && id !== undefined) {
      void answer(method, params, this.person).then((reply) => this.server.write(JSON.stringify({ id, ...reply })));
    }
    this.activity.observe(line, method);
  }
}
