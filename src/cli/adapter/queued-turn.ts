import { setTimeout } from "node:timers/promises";
import type { TurnRequest, TurnResult } from "../../adapter/host/protocol.ts";
import { harnessNamed, installedOf, programOf } from "../../harness/registry.ts";
import { RelayError } from "../../system/errors.ts";
import { checkoutOf, holderOf, lockCheckout, realDirectory, unlockCheckout } from "../../task/checkout.ts";
import { runHeadless } from "../../task/headless.ts";
import { nearestTask, taskByPrefix } from "../../task/lookup.ts";
import { openStore, type Store } from "../../task/store.ts";
import { createTask } from "../../task/tasks.ts";
import { readSettings, settingIn } from "../settings/file.ts";
import { ring } from "../settings/schema.ts";

/** A lock lapses when its holder dies, which nothing announces. */
const POLL_MS = 250;

/** The turn that an adapter asks for. Nobody is there to approve anything, so all that needs approval is declined. */
export async function runQueuedTurn(request: TurnRequest, signal: AbortSignal): Promise<TurnResult> {
  using store = openStore();
  const named = request.task === undefined ? undefined : taskByPrefix(store, request.task);
  const directory = realDirectory(named?.directory ?? request.directory);
  using _ = await waitForCheckout(store, directory, signal);
  const current = named ?? nearestTask(store, directory);
  const entry = harnessNamed(request.harness ?? current?.harness ?? installedOf(settingIn(readSettings(), ring))[0]);
  programOf(entry);

  let reply = "";
  const { outcome, error } = await runHeadless({
    store,
    task: current ?? createTask(store, directory, entry.name),
    entry,
    prompt: request.prompt,
    readOnly: request.readOnly,
    signal,
    approve: async () => false,
    onNotice: () => {},
    onEvent(event) {
      if (event.type === "message" && event.message.role === "assistant") reply = event.message.text;
    },
  });
  return { outcome, reply: reply || (error ?? "") };
}

async function waitForCheckout(store: Store, directory: string, signal: AbortSignal): Promise<Disposable> {
  for (;;) {
    try {
      await lockCheckout(store, directory);
      return { [Symbol.dispose]: () => unlockCheckout(store, directory) };
    } catch (error) {
      if (!(error instanceof RelayError)) throw error;
    }
    do await setTimeout(POLL_MS, undefined, { signal });
    while (holderOf(store, checkoutOf(directory)));
  }
}
