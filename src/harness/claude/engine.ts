import { messageOf } from "../../system/errors.ts";
import type { HarnessEvent, SessionTurn, State } from "../events.ts";
import type { Engine, EngineOptions } from "../harness.ts";
import { SessionUnavailable } from "../unavailable.ts";
import { Headless, type Output } from "./headless.ts";
import { History } from "./history.ts";
import { findTranscript, LABEL } from "./home.ts";
import { assertResumable } from "./presence.ts";
import { type Ending, entriesOf, failureOf } from "./rows.ts";
import { directoryOf } from "./sessions.ts";
import { LiveTurn } from "./turn.ts";

type Of<Type extends Output["type"]> = Extract<Output, { type: Type }>;

export function connect(options: EngineOptions): Engine {
  const { session, listener } = options;
  if (session) {
    if (!findTranscript(session)) throw SessionUnavailable.missing(LABEL, session);
    listener.emit({ type: "session-opened", session, directory: directoryOf(session) ?? options.directory });
  }
  return new ClaudeEngine(options);
}

/** Starts Claude Code at the first prompt, since reading a session needs no process. */
class ClaudeEngine implements Engine {
  private readonly session: string;
  private readonly history = new History();
  private process: Headless | undefined;
  /** Prompts that have been sent and have not begun, by their ids. */
  private readonly queued = new Map<string, string>();
  private turn: LiveTurn | undefined;
  private turnEnded = Promise.withResolvers<void>();
  private failure: Ending | undefined;
  private resetsAt: number | undefined;
  /** Claude Code's own word, which covers sub-agents that outlive their turn. */
  private isBusy = false;
  private approvals = 0;
  private state: State = "idle";

  constructor(private readonly options: EngineOptions) {
    this.session = options.session ?? crypto.randomUUID();
    this.history.open(this.session);
  }

  turns(session: string, onDamage: (problem: string) => void): AsyncIterable<SessionTurn> {
    return this.history.turns(session, onDamage, (id) => id === this.turn?.id);
  }

  holds(session: string, tag: string): Promise<boolean> {
    return this.history.holds(session, tag, { notes: true });
  }

  async submit(text: string): Promise<void> {
    this.process ??= this.start();
    const { process, session } = this;
    await this.options.listener.gate({ session, deliver: (handoff) => process.deliver(handoff) });
    const uuid = crypto.randomUUID();
    this.queued.set(uuid, text);
    this.history.expect(uuid);
    process.prompt(uuid, text);
    this.report();
  }

  async interrupt(): Promise<void> {
    if (!this.process || (!this.turn && this.queued.size === 0)) return;
    if (this.turn) this.turn.wasStopped = true;
    const request = { subtype: "interrupt", cancel_queued: true };
    this.process.send({ type: "control_request", request_id: crypto.randomUUID(), request });
    await Promise.race([this.turnEnded.promise, this.process.exited]);
  }

  private start(): Headless {
    const { scope, session, model } = this.options;
    if (session) assertResumable(session);
    const args = [
      "--include-partial-messages",
      "--permission-prompt-tool",
      "stdio",
      ...(model ? ["--model", model] : []),
    ];
    const process = new Headless(this.options, this.session, args, (output) => this.receive(output));
    // One that is at work would finish first, so it is left to the signal.
    scope.defer(() => (this.state === "idle" ? process.close() : undefined));
    void process.exited.then((error) => this.emit({ type: "failed", error }));
    return process;
  }

  private receive(output: Output): void {
    if ("parent_tool_use_id" in output && output.parent_tool_use_id) return;
    switch (output.type) {
      case "command_lifecycle":
        this.followPrompt(output);
        break;
      case "stream_event":
        if (this.turn) this.turn.isRetrying = false;
        if (output.event.delta?.text) this.emit({ type: "text", text: output.event.delta.text });
        break;
      case "assistant":
      case "user":
        // Claude Code begins a turn by itself when background work reports back.
        if (output.type === "assistant") this.turn ??= this.begin();
        this.failure = failureOf(output) ?? this.failure;
        for (const entry of entriesOf(output)) if (entry.kind !== "start") this.turn?.add(output.uuid, entry);
        break;
      case "system":
        if (output.subtype === "api_retry" && this.turn) this.turn.isRetrying = true;
        if (output.subtype === "session_state_changed") this.isBusy = output.state !== "idle";
        break;
      case "rate_limit_event": {
        const { status, resetsAt } = output.rate_limit_info;
        this.resetsAt = status === "rejected" && resetsAt ? resetsAt * 1000 : undefined;
        break;
      }
      case "control_request":
        void this.answer(output);
        break;
      case "result":
        this.end(output);
        break;
    }
    this.report();
  }

  private followPrompt({ command_uuid: uuid, state }: Of<"command_lifecycle">): void {
    const text = this.queued.get(uuid);
    if (text === undefined || state === "queued") return;
    this.queued.delete(uuid);
    this.turn ??= this.begin();
    this.turn.add(uuid, { kind: "start", message: { role: "user", text } });
    if (state !== "started" && this.turn.id === uuid) this.finish({ outcome: "interrupted" });
  }

  private begin(): LiveTurn {
    this.failure = undefined;
    return new LiveTurn(this.session, (event) => this.emit(event));
  }

  private end({ is_error, terminal_reason, result, errors }: Of<"result">): void {
    if (terminal_reason?.startsWith("aborted")) return this.finish({ outcome: "interrupted" });
    if (!is_error) return this.finish({ outcome: "answered" });
    const failure = this.failure ?? { outcome: "failed", error: result || errors?.join(" ") };
    this.finish({ ...failure, resetsAt: this.resetsAt });
  }

  private finish(ending: Ending): void {
    this.turn?.end(ending);
    this.turn = undefined;
    this.turnEnded.resolve();
    this.turnEnded = Promise.withResolvers();
  }

  private async answer({ request_id, request }: Of<"control_request">): Promise<void> {
    const respond = (response: object) =>
      this.process?.send({ type: "control_response", response: { request_id, ...response } });
    if (request.subtype !== "can_use_tool") return respond({ subtype: "error", error: "Relay cannot answer this." });
    this.approvals++;
    this.report();
    const refusal = await this.options
      .approve(describe(request))
      .then((isApproved) => (isApproved ? undefined : "The user did not approve this."), messageOf);
    this.approvals--;
    const response = refusal
      ? { behavior: "deny", message: refusal }
      : { behavior: "allow", updatedInput: request.input };
    respond({ subtype: "success", response });
    this.report();
  }

  private report(): void {
    const state = this.currentState();
    if (state === this.state) return;
    this.state = state;
    this.emit({ type: "state", state });
  }

  private currentState(): State {
    // Taking a handoff makes Claude Code busy too, but that is no work until the prompt follows.
    if (!this.turn && this.queued.size === 0 && (!this.isBusy || this.state === "idle")) return "idle";
    if (this.approvals > 0) return "needs-user";
    return this.turn?.isRetrying ? "retrying" : "working";
  }

  private emit(event: HarnessEvent): void {
    if (!this.options.scope.disposed) this.options.listener.emit(event);
  }
}

function describe({ tool_name: tool = "a tool", input = {} }: Of<"control_request">["request"]): string {
  if (typeof input.command === "string") return `run ${input.command}`;
  const target = input.file_path ?? input.notebook_path ?? input.url;
  return typeof target === "string" ? `use ${tool} on ${target}` : `use ${tool}`;
}
