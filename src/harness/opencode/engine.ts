import type { Engine, EngineOptions } from "../harness.ts";
import { BackEnd } from "./back-end.ts";
import { defaultModel } from "./default-model.ts";
import { Claim } from "./presence.ts";
import { type Model, parseEvent, parseModel } from "./protocol.ts";

/** As in `opencode run`, nobody is there to answer. It stores these rules in the session, where they would stay. */
const NO_QUESTIONS = JSON.stringify({ question: "deny", plan_enter: "deny", plan_exit: "deny" });

export async function connect(options: EngineOptions): Promise<Engine> {
  const model = options.model ? parseModel(options.model) : undefined;
  const engine = new OpenCodeEngine(options, model);
  await engine.open();
  return engine;
}

class OpenCodeEngine extends BackEnd implements Engine {
  private readonly claim: Claim;
  private session: string | undefined;

  constructor(
    private readonly options: EngineOptions,
    private readonly model: Model | undefined,
  ) {
    super(options, [], { OPENCODE_PERMISSION: process.env.OPENCODE_PERMISSION ?? NO_QUESTIONS });
    this.claim = new Claim(options.scope);
    this.session = options.session;
  }

  async open(): Promise<void> {
    await this.feed.connected;
    if (!this.session) return;
    const { id, directory } = await this.server.session(this.session);
    this.emit({ type: "session-opened", session: id, directory });
  }

  async submit(text: string): Promise<void> {
    this.session ??= await this.createSession();
    this.claim.take(this.session);
    const { agent } = await this.server.session(this.session);
    const model = this.options.model === null ? await defaultModel(this.server) : this.model;
    await this.send(this.session, text, { agent, model });
  }

  protected onLine(line: string): void {
    const event = parseEvent(line);
    if (!event) return;
    this.activity.handle(event);
    if (event.type === "permission.asked") {
      this.decide(event.id, `${event.permission}: ${event.patterns.join(", ")}`).catch((error) => this.fail(error));
    } else if (event.type === "question.asked") {
      this.server.post(`/question/${event.id}/reject`).catch((error) => this.fail(error));
    }
  }

  private async decide(id: string, request: string): Promise<void> {
    // A refusal with a message lets the model go on. One without ends the turn unanswered.
    const refused = { reply: "reject", message: "This was not approved." };
    const isApproved = await this.options.approve(request);
    await this.server.post(`/permission/${id}/reply`, isApproved ? { reply: "once" } : refused);
  }
}
