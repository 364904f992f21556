import type { Ending } from "../harness/events.ts";
import { SessionUnavailable } from "../harness/unavailable.ts";
import { EngineTurn, type EngineTurnOptions } from "./engine-turn.ts";
import { Follower } from "./follower.ts";
import { refuseIfBorrowed } from "./loans.ts";
import { rememberedModel, rememberModel } from "./model.ts";
import { retireSession, sessionOf } from "./sessions.ts";
import type { Store } from "./store.ts";
import { selectTask, type Task } from "./tasks.ts";

export interface HeadlessOptions
  extends Pick<
    EngineTurnOptions,
    "entry" | "prompt" | "model" | "approve" | "answer" | "gateway" | "signal" | "onEvent"
  > {
  store: Store;
  task: Task;
  onNotice(text: string): void;
}

/** Runs one turn of a task with no TUI, and stops the harness again. The caller holds the checkout. */
export async function runHeadless(options: HeadlessOptions): Promise<Ending> {
  const { store, task, entry, onNotice } = options;
  const model = options.model === undefined ? rememberedModel(store, task.id, entry.name) : options.model;
  const attempt = (): Promise<Ending> => runOnce({ ...options, model });

  const ending = await attempt().catch((error) => {
    if (!(error instanceof SessionUnavailable && error.reason === "missing")) throw error;
    retireSession(store, task.id, entry.name);
    onNotice(`The task's ${entry.label} session is gone, so this is a new one.`);
    return attempt();
  });
  if (model !== undefined) rememberModel(store, task.id, entry.name, model, ending.outcome);
  return ending;
}

async function runOnce({ store, task, onNotice, ...options }: HeadlessOptions): Promise<Ending> {
  const { entry } = options;
  const { directory } = task;
  const session = sessionOf(store, task.id, entry.name)?.nativeId;
  if (session) refuseIfBorrowed(store, entry.name, session);

  const turn: EngineTurn = new EngineTurn({
    ...options,
    directory,
    session,
    // This imports the turns that were made outside Relay, ahead of the gate.
    onConnect: () => session && follower.follow({ type: "session-opened", session, directory }),
    async admit(prompt) {
      await follower.admit(prompt);
      if (!options.signal.aborted) selectTask(store, task, entry.name);
    },
    onEvent(event) {
      follower.follow(event);
      options.onEvent(event);
    },
  });
  const follower = new Follower({
    store,
    task,
    harness: entry.name,
    connection: turn.engine,
    onTask: () => undefined,
    onNotice: (text) => turn.isStopped || onNotice(text),
  });
  return await turn.run().finally(() => follower.close(turn.hasEnded));
}
