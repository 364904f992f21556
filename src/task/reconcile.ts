import type { Outcome, SessionTurn } from "../harness/events.ts";
import type { Connection } from "../harness/harness.ts";
import { checkHandoffs, dropLostHandoffs } from "./ledger.ts";
import type { Session } from "./sessions.ts";
import { type Store, transact } from "./store.ts";
import { taskById } from "./tasks.ts";
import { type Step, stepOf } from "./trail.ts";
import { addMessages, addStep, endTurn, findTurn, readTurn, startTurn, type TurnRow } from "./turns.ts";

export interface Reconciliation {
  store: Store;
  session: Session;
  connection: Connection;
  cause: "opened" | "rewound";
  onDamage(problem: string): void;
}

type Incoming = Omit<SessionTurn, "calls"> & { outcome: Outcome; trail: Step[] };

/** Small enough that keys and output flow between batches. */
const BATCH = 100;

/**
 * Brings the store in line with a session's own history. Adoption, turns made outside Relay, undo, redo and recovery
 * from a crash are all this one step, which reads back only as far as the newest turn that both sides have.
 */
export async function reconcile({ store, session, connection, cause, onDamage }: Reconciliation): Promise<void> {
  const { directory } = taskById(store, session.task);
  const newest = store
    .query<TurnRow, [number]>(
      "SELECT * FROM turn WHERE session = ? AND withdrawn = 0 AND outcome IS NOT NULL ORDER BY id DESC LIMIT 1",
    )
    .get(session.id);
  const restored: number[] = [];
  const superseded: number[] = [];
  let anchor = 0;

  // History arrives newest first and is stored oldest first. It waits on disk, since it can be of any size.
  store.run("CREATE TEMP TABLE IF NOT EXISTS incoming (id INTEGER PRIMARY KEY, session INTEGER, turn TEXT)");
  store.query("DELETE FROM incoming WHERE session = ?").run(session.id);
  for await (const { calls, ...turn } of connection.turns(session.nativeId, onDamage)) {
    if (!turn.outcome) continue;
    const stored = findTurn(store, session, turn.id);
    const endedUnseen = session.unsettled && stored?.outcome === "interrupted" && turn.outcome === "answered";
    const lacksOnlyItsEnd = stored && endedUnseen && !stored.withdrawn && isWhole(store, stored, turn, calls.length);
    if (lacksOnlyItsEnd) endTurn(store, stored.id, "answered");
    if (!stored || (endedUnseen && !lacksOnlyItsEnd)) {
      if (stored) superseded.push(stored.id);
      const incoming = JSON.stringify({ ...turn, trail: calls.map((call) => stepOf(call, directory)) });
      store.query("INSERT INTO incoming (session, turn) VALUES (?, ?)").run(session.id, incoming);
    } else if (stored.withdrawn) {
      restored.push(stored.id);
    } else {
      anchor = stored.id;
      break;
    }
  }

  transact(store, () => {
    const missing = store
      .query<TurnRow, [number, number, number]>(
        "SELECT * FROM turn WHERE session = ? AND withdrawn = 0 AND id > ? AND id <= ?",
      )
      .all(session.id, anchor, newest?.id ?? 0);
    for (const { id, outcome } of missing) {
      if (superseded.includes(id)) continue;
      // A harness may not have saved a turn that was cut short, or its last before a crash. The user did not undo it.
      const wasNeverSaved = cause === "opened" && (session.unsettled || outcome !== "answered");
      store.query(`UPDATE turn SET ${wasNeverSaved ? "session = NULL" : "withdrawn = 1"} WHERE id = ?`).run(id);
    }
    for (const id of restored) store.query("UPDATE turn SET withdrawn = 0 WHERE id = ?").run(id);
  });
  await checkHandoffs(store, session, connection, anchor);
  while (transact(store, () => importBatch(store, session))) await Bun.sleep(0);
}

/** Whether the store has all that was said and done in a turn. Others need not be handed such a one again. */
function isWhole(store: Store, row: TurnRow, turn: Pick<SessionTurn, "messages">, callCount: number): boolean {
  const wordsOf = (messages: { text: string }[]) => messages.flatMap(({ text }) => text.match(/\S+/g) ?? []).join(" ");
  const { messages, trail } = readTurn(store, row);
  return trail.length === callCount && wordsOf(messages) === wordsOf(turn.messages);
}

/** Returns whether there was anything to import. */
function importBatch(store: Store, session: Session): boolean {
  const batch = store
    .query<{ id: number; turn: string }, [number]>(
      `SELECT id, turn FROM incoming WHERE session = ? ORDER BY id DESC LIMIT ${BATCH}`,
    )
    .all(session.id);
  if (batch.length > 0) dropLostHandoffs(store, session);
  for (const row of batch) {
    const { id, startedAt, messages, trail, outcome }: Incoming = JSON.parse(row.turn);
    // The whole turn takes the place of a part that was stored before a crash, and that others may have been handed.
    store.query("UPDATE turn SET withdrawn = 1, session = NULL WHERE session = ? AND nativeId = ?").run(session.id, id);
    const turn = startTurn(store, session, id, startedAt);
    addMessages(store, turn, messages, startedAt);
    for (const step of trail) addStep(store, turn, step);
    endTurn(store, turn, outcome);
    store.query("DELETE FROM incoming WHERE id = ?").run(row.id);
  }
  return batch.length > 0;
}
