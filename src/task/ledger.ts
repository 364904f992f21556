import type { Connection, Handoff } from "../harness/harness.ts";
import { frameHandoff, MOST_CHARACTERS, MOST_MESSAGES } from "./handoff.ts";
import type { Session } from "./sessions.ts";
import type { Store } from "./store.ts";
import type { Task } from "./tasks.ts";
import { readTurn, type Turn, type TurnRow } from "./turns.ts";

/**
 * How much of a task a session has been told. Turns are numbered in order, and so is each flip of a turn between live
 * and withdrawn, so two numbers say what the session believes about every turn.
 */
interface Cursor {
  throughTurn: number;
  throughFlip: number;
}

interface HandoffRow extends Cursor {
  id: number;
  tag: string;
  /** The session's own newest turn at delivery, or 0. */
  afterTurn: number;
}

export interface DueHandoff extends Handoff, Cursor {
  afterTurn: number;
}

/** The handoff that is due, in figures. */
export interface Backlog {
  turnCount: number;
  messageCount: number;
  harnesses: string[];
  withdrawnCount: number;
}

type Range = { task: string; session: number; seenTurn: number; seenFlip: number; throughTurn: number };

/** What is in a range. Its new turns can be many, so they are only counted. */
type Survey = { range: Range; backlog: Backlog; restored: TurnRow[]; withdrawn: TurnRow[] };

const FOREIGN = "turn.task = $task AND turn.session IS NOT $session";
/** Turns that the session has not been told of. */
const NEW = `turn WHERE ${FOREIGN} AND id > $seenTurn AND id <= $throughTurn AND NOT withdrawn`;
/** Turns that it was told of, and that have flipped an odd number of times since. */
const FLIPPED = `flip CROSS JOIN turn ON turn.id = flip.turn
  WHERE flip.id > $seenFlip AND ${FOREIGN} AND turn.id <= $seenTurn GROUP BY turn.id HAVING count(*) % 2`;

/** Counts a turn that still runs, since a prompt waits for it. Null stands for a session that does not exist yet. */
export function backlogOf(store: Store, task: string, session: Session | null): Backlog {
  return surveyOf(store, { ...rangeOf(store, task, session), throughTurn: Number.MAX_SAFE_INTEGER }).backlog;
}

/** The same store always gives the same text, so what `relay handoff` prints is what the gate delivers. */
export function dueHandoff(store: Store, task: string, session: Session | null): DueHandoff | undefined {
  const survey = surveyOf(store, rangeOf(store, task, session));
  const { range, backlog } = survey;
  if (backlog.turnCount + backlog.withdrawnCount === 0) return undefined;

  const { throughTurn } = range;
  const throughFlip = numberFrom(
    store,
    "SELECT max(flip.id) FROM flip CROSS JOIN turn ON turn.id = flip.turn WHERE task = ?",
    task,
  );
  const afterTurn = newestTurnOf(store, range.session);
  const tag = Bun.hash(
    `${task} ${afterTurn} ${range.seenTurn} ${range.seenFlip} ${throughTurn} ${throughFlip}`,
  ).toString(36);
  return { tag, text: frame(store, survey, tag), afterTurn, throughTurn, throughFlip };
}

/** The handoff that a session was given just ahead of one of its turns. */
export function handoffBefore(store: Store, turn: number): number | undefined {
  return store
    .query<{ id: number }, [number]>(
      `SELECT handoff.id FROM turn CROSS JOIN handoff ON handoff.session = turn.session
       WHERE turn.id = ? AND held AND throughTurn < turn.id AND throughTurn >= (
         SELECT coalesce(max(id), 0) FROM turn AS own WHERE session = turn.session AND withdrawn = 0 AND id < turn.id
       ) ORDER BY handoff.id DESC`,
    )
    .get(turn)?.id;
}

/** Its text is not kept, so it is framed again. It differs from what was delivered only by turns undone since. */
export function deliveredHandoff(store: Store, id: number): string | undefined {
  const range = store
    .query<Range & { tag: string }, [number]>(
      `SELECT task, own.session, own.tag, own.throughTurn,
         coalesce(seen.throughTurn, 0) AS seenTurn, coalesce(seen.throughFlip, 0) AS seenFlip
       FROM handoff AS own JOIN session ON session.id = own.session
       LEFT JOIN handoff AS seen ON seen.session = own.session AND seen.held AND seen.id < own.id
       WHERE own.id = ? ORDER BY seen.id DESC LIMIT 1`,
    )
    .get(id);
  return range ? frame(store, surveyOf(store, range), range.tag) : undefined;
}

function frame(store: Store, { range, backlog, restored, withdrawn }: Survey, tag: string): string {
  const opening = restored[0] ?? store.query<TurnRow, Range>(`SELECT * FROM ${NEW} ORDER BY id LIMIT 1`).get(range);

  function* newestFirst(): Generator<Turn> {
    const newest = store.query<TurnRow, Range>(`SELECT * FROM ${NEW} ORDER BY id DESC LIMIT 1`);
    for (let row = newest.get(range); row; row = newest.get({ ...range, throughTurn: row.id - 1 })) {
      yield readTurn(store, row);
    }
    for (const row of restored.toReversed()) yield readTurn(store, row);
  }

  return frameHandoff({
    tag,
    opening: opening ? readTurn(store, opening) : undefined,
    newestFirst: newestFirst(),
    messageCount: backlog.messageCount,
    withdrawn: withdrawn.map((row) => readTurn(store, row)),
  });
}

/** Whether a handoff may have left something out. Half of the characters are allowed for quoting and trails. */
export function outgrowsHandoff(store: Store, { id, messageCount }: Task): boolean {
  const length = "SELECT total(length(text)) FROM turn JOIN message ON message.turn = turn.id WHERE task = ?";
  return messageCount > MOST_MESSAGES || numberFrom(store, length, id) > MOST_CHARACTERS / 2;
}

/** Written ahead of the delivery. Until a turn follows it, `checkHandoffs` asks the session whether it arrived. */
export function recordHandoff(store: Store, session: Session, handoff: DueHandoff): void {
  store
    .query("INSERT INTO handoff (session, tag, afterTurn, throughTurn, throughFlip) VALUES (?, ?, ?, ?, ?)")
    .run(session.id, handoff.tag, handoff.afterTurn, handoff.throughTurn, handoff.throughFlip);
}

/**
 * Settles which handoffs the session still holds, among those delivered since `anchor`, a turn known to be in it.
 * One is lost with the turn before it and proven by a turn after it. In between, only the session knows.
 */
export async function checkHandoffs(
  store: Store,
  session: Session,
  connection: Connection,
  anchor = newestTurnOf(store, session.id),
): Promise<void> {
  const recent = store
    .query<HandoffRow, [number, number]>("SELECT * FROM handoff WHERE session = ? AND throughTurn >= ?")
    .all(session.id, anchor);
  const newestTurn = newestTurnOf(store, session.id);
  for (const { id, tag, afterTurn, throughTurn } of recent) {
    const isHeld =
      afterTurn <= newestTurn && (newestTurn > throughTurn || (await connection.holds(session.nativeId, tag)));
    store.query("UPDATE handoff SET held = ? WHERE id = ?").run(Number(isHeld), id);
  }
}

/** A redo can bring a lost handoff back, but only until the session goes on with another turn. */
export function dropLostHandoffs(store: Store, session: Session): void {
  store.query("DELETE FROM handoff WHERE session = ? AND NOT held").run(session.id);
}

function rangeOf(store: Store, task: string, session: Session | null): Range {
  const id = session?.id ?? 0;
  const seen = store
    .query<Cursor, [number]>(
      "SELECT * FROM handoff WHERE session = ? AND held ORDER BY throughTurn DESC, id DESC LIMIT 1",
    )
    .get(id);
  // A turn that still runs is handed over when it has ended, and what came after it waits with it.
  const running = numberFrom(
    store,
    "SELECT min(id) FROM turn INDEXED BY turn_running WHERE task = ? AND outcome IS NULL",
    task,
  );
  const throughTurn = running > 0 ? running - 1 : numberFrom(store, "SELECT max(id) FROM turn WHERE task = ?", task);
  return { task, session: id, seenTurn: seen?.throughTurn ?? 0, seenFlip: seen?.throughFlip ?? 0, throughTurn };
}

function surveyOf(store: Store, range: Range): Survey {
  const flipped = store.query<TurnRow, Range>(`SELECT turn.* FROM ${FLIPPED} ORDER BY turn.id`).all(range);
  const { restored = [], withdrawn = [] } = Object.groupBy(flipped, (row) =>
    row.withdrawn ? "withdrawn" : "restored",
  );
  const fresh = store
    .query<{ turns: number; messages: number; harnesses: string | null }, Range>(
      `SELECT count(*) AS turns, total(messageCount) AS messages, group_concat(DISTINCT harness) AS harnesses FROM ${NEW}`,
    )
    .get(range);
  const backlog = {
    turnCount: (fresh?.turns ?? 0) + restored.length,
    messageCount: restored.reduce((count, turn) => count + turn.messageCount, fresh?.messages ?? 0),
    harnesses: [...new Set([...restored.map(({ harness }) => harness), ...(fresh?.harnesses?.split(",") ?? [])])],
    withdrawnCount: withdrawn.length,
  };
  return { range, backlog, restored, withdrawn };
}

function newestTurnOf(store: Store, session: number): number {
  return numberFrom(store, "SELECT max(id) FROM turn WHERE session = ? AND withdrawn = 0", session);
}

function numberFrom(store: Store, sql: string, parameter: string | number): number {
  return Number(store.query(sql).values(parameter)[0]?.[0]);
}
