import * as z from "zod/mini";
import { version } from "../../../package.json";
import type { Engine, EngineOptions } from "../harness.ts";
import { answer } from "./approvals.ts";
import { CodexConnection } from "./connection.ts";
import { programIn } from "./install.ts";
import { anything, parseMessage, withThread } from "./protocol.ts";
import { AppServer } from "./server.ts";

const delta = z.object({ threadId: z.string(), delta: z.string() });

export async function connect(options: EngineOptions): Promise<Engine> {
  const server = new AppServer(options, programIn(options.directory, options.program));
  const engine = new CodexEngine(options, server);
  const hello = { clientInfo: { name: "relay", version }, capabilities: { experimentalApi: true } };
  await server.request("initialize", hello, anything);
  server.write(JSON.stringify({ method: "initialized" }));
  if (options.session) await engine.thread("thread/read", { threadId: options.session });
  return engine;
}

class CodexEngine extends CodexConnection {
  private loaded: Promise<string> | undefined;

  constructor(
    private readonly options: EngineOptions,
    server: AppServer,
  ) {
    super(options, server);
    server.onMessage = (line, method) => this.receive(line, method);
  }

  /** Not before the first prompt: resuming locks a thread, and runs what is queued in it. */
  protected currentThread(): Promise<string> {
    this.loaded ??= this.load();
    return this.loaded;
  }

  private async load(): Promise<string> {
    const { session, model } = this.options;
    // Once a provider is named, Codex 0.177 takes the model from its configuration, and not from the thread.
    const stored = session && model === null ? await this.thread("thread/read", { threadId: session }) : undefined;
    const modelProvider = stored?.modelProvider;
    // The directory is the server's own. Naming it here would make Codex save it as trusted.
    const { id } = session
      ? await this.thread("thread/resume", { threadId: session, model, modelProvider, excludeTurns: true })
      : (await this.server.request("thread/start", { model, threadSource: "user" }, withThread)).thread;
    this.activity.sessions.add(id);
    return id;
  }

  private receive(line: string, method: string | undefined): void {
    this.activity.observe(line, method);
    const { id, params } = parseMessage(line) ?? {};
    if (method === "item/agentMessage/delta") {
      const { data } = z.safeParse(delta, params);
      if (data && this.activity.sessions.has(data.threadId)) this.emit({ type: "text", text: data.delta });
    } else if (method && id !== undefined) {
      void answer(method, params, this.options.approve).then((reply) =>
        this.server.write(JSON.stringify({ id, ...reply })),
      );
    }
  }
}
