import type { Ending, HarnessEvent } from "../harness/events.ts";
import type { Engine, EngineOptions, GatedPrompt } from "../harness/harness.ts";
import { type HarnessEntry, programOf } from "../harness/registry.ts";
import { SessionUnavailable } from "../harness/unavailable.ts";
import { Follower } from "./follower.ts";
import { rememberedModel, rememberModel } from "./model.ts";
import { retireSession, sessionOf } from "./sessions.ts";
import type { Store } from "./store.ts";
import { selectTask, type Task } from "./tasks.ts";

export interface HeadlessOptions extends Pick<EngineOptions, "model" | "approve"> {
  store: Store;
  task: Task;
  entry: HarnessEntry;
  prompt: string;
  /** Interrupts the turn. */
  signal: AbortSignal;
  onEvent(event: HarnessEvent): void;
  onNotice(text: string): void;
}

/** How long an interrupted harness gets to end its turn, before it is stopped. */
const INTERRUPT_GRACE_MS = 3000;
/** A harness may wait for hours until a usage limit resets, and nobody watches a headless one. */
const LONGEST_RETRY_WAIT_MS = 60_000;

/** Runs one turn of a task with no TUI, and stops the harness again. The caller holds the checkout. */
export async function runHeadless(options: HeadlessOptions): Promise<Ending> {
  const { store, task, entry, model, onNotice } = options;
  const attempt = (): Promise<Ending> =>
    new HeadlessTurn({ ...options, model: model ?? rememberedModel(store, task.id, entry.name) }).run();

  const ending = await attempt().catch((error) => {
    if (!(error instanceof SessionUnavailable && error.reason === "missing")) throw error;
    retireSession(store, task.id, entry.name);
    onNotice(`The task's ${entry.label} session is gone, so this is a new one.`);
    return attempt();
  });
  if (model && ending.outcome === "answered") rememberModel(store, task.id, entry.name, model);
  return ending;
}

class HeadlessTurn {
  private readonly scope = new AsyncDisposableStack();
  private readonly done = Promise.withResolvers<void>();
  private readonly engine: Promise<Engine>;
  private readonly follower: Follower;
  private isAdmitted = false;
  private ending: Ending | undefined;

  constructor(private readonly options: HeadlessOptions) {
    const { store, task, entry, onNotice } = options;
    this.engine = this.connect();
    this.follower = new Follower({
      store,
      task,
      harness: entry.name,
      connection: this.engine,
      onTask: () => undefined,
      onNotice: (text) => this.scope.disposed || onNotice(text),
    });
  }

  async run(): Promise<Ending> {
    const { signal } = this.options;
    const interrupt = (): void => this.interrupt();
    signal.addEventListener("abort", interrupt);
    if (signal.aborted) interrupt();
    this.submit().catch(this.done.reject);
    try {
      await this.done.promise;
    } finally {
      signal.removeEventListener("abort", interrupt);
      await this.scope.disposeAsync();
      this.follower.close(this.ending !== undefined);
    }
    return (
      this.ending ?? (signal.aborted ? { outcome: "interrupted" } : { outcome: "failed", error: "It ran no turn." })
    );
  }

  private async connect(): Promise<Engine> {
    const { store, task, entry, model, approve } = this.options;
    const { harness } = await entry.load();
    return harness.connect({
      program: programOf(entry),
      directory: task.directory,
      session: sessionOf(store, task.id, entry.name)?.nativeId,
      scope: this.scope,
      model,
      approve,
      listener: { emit: (event) => this.receive(event), gate: (prompt) => this.admit(prompt) },
    });
  }

  private async submit(): Promise<void> {
    const { store, task, entry, prompt } = this.options;
    const engine = await this.engine;
    const session = sessionOf(store, task.id, entry.name)?.nativeId;
    // This imports the turns that were made outside Relay, ahead of the gate.
    if (session) this.follower.follow({ type: "session-opened", session, directory: task.directory });
    await engine.submit(prompt);
  }

  private async admit(prompt: GatedPrompt): Promise<void> {
    const { store, task, entry, signal } = this.options;
    await this.follower.admit({ ...prompt, signal });
    signal.throwIfAborted();
    this.isAdmitted = true;
    selectTask(store, task, entry.name);
  }

  private receive(event: HarnessEvent): void {
    if (event.type === "failed") return this.done.reject(event.error);
    // No user can move this harness to another task.
    if (event.type === "session-opened" || event.type === "session-cleared") return;
    this.follower.follow(event);
    this.options.onEvent(event);
    if (event.type === "turn-ended") this.ending = event;
    if (event.type !== "state" || !this.isAdmitted) return;
    // Sub-agents can outlive their turn, so its end is not enough.
    if (event.state === "idle") this.done.resolve();
    if (event.state === "retrying" && (event.resetsAt ?? 0) > Date.now() + LONGEST_RETRY_WAIT_MS) this.interrupt();
  }

  private interrupt(): void {
    if (!this.isAdmitted) return this.done.resolve();
    setTimeout(this.done.resolve, INTERRUPT_GRACE_MS).unref();
    this.engine.then((engine) => engine.interrupt()).catch(this.done.reject);
  }
}
