import { labelOf } from "../harness/registry.ts";
import { codeOf, messageOf, RelayError } from "../system/errors.ts";
import type { Store } from "./store.ts";
import { shortId, type Task } from "./tasks.ts";
import { historyOf, type Turn } from "./turns.ts";

/** A task's history as it stood at one moment, however slowly it is read. A failure names the task. */
export function* transcriptOf(store: Store, { id }: Task): Generator<Turn> {
  store.run("BEGIN");
  try {
    yield* historyOf(store, id);
  } catch (cause) {
    if (!codeOf(cause)?.startsWith("SQLITE_CORRUPT")) throw cause;
    throw new RelayError(
      `Task ${shortId(id)} is damaged in ${store.filename}: ${messageOf(cause)}.`,
      "`relay adopt` brings a conversation back from its harness's own session.",
      { cause },
    );
  } finally {
    if (store.inTransaction) store.run("ROLLBACK");
  }
}

/** Such as "interrupted in Codex". */
export function describeOutcome(harness: string, outcome: Turn["outcome"]): string {
  return `${outcome === "limited" ? "stopped by a usage limit" : (outcome ?? "running")} in ${labelOf(harness)}`;
}
