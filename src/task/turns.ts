import type { Message, Outcome } from "../harness/events.ts";
import { shorten } from "../system/text.ts";
import type { Session } from "./sessions.ts";
import type { Store } from "./store.ts";
import type { Step } from "./trail.ts";

export interface Turn {
  id: number;
  harness: string;
  /** Null while it runs. */
  outcome: Outcome | null;
  messages: StoredMessage[];
  trail: Step[];
}

export interface StoredMessage {
  role: Message["role"];
  text: string;
  /** Their names, separated by commas. */
  attachments: string | null;
  createdAt: number;
}

export interface TurnRow {
  id: number;
  harness: string;
  outcome: Outcome | null;
  withdrawn: number;
  messageCount: number;
}

export const TITLE_LENGTH = 60;
const BETWEEN_PARTS = "\n\n";

/** A task's turns, oldest first, one in memory at a time. Withdrawn ones are left out. */
export function* historyOf(store: Store, task: string, fromTurn = 0): Generator<Turn> {
  const next = store.query<TurnRow, [string, number]>(
    "SELECT * FROM turn WHERE task = ? AND id > ? AND NOT withdrawn ORDER BY id LIMIT 1",
  );
  for (let row = next.get(task, fromTurn - 1); row; row = next.get(task, row.id)) yield readTurn(store, row);
}

export function readTurn(store: Store, { id, harness, outcome }: TurnRow): Turn {
  const messages = store
    .query<StoredMessage, [number]>("SELECT role, text, attachments, createdAt FROM message WHERE turn = ? ORDER BY id")
    .all(id);
  const trail = store.query<Step, [number]>("SELECT kind, text, exitCode FROM step WHERE turn = ? ORDER BY id").all(id);
  return { id, harness, outcome, messages, trail };
}

export function findTurn(store: Store, session: Session, nativeId: string): TurnRow | null {
  return store
    .query<TurnRow, [number, string]>("SELECT * FROM turn WHERE session = ? AND nativeId = ?")
    .get(session.id, nativeId);
}

export function startTurn(
  store: Store,
  { id, task, harness }: Pick<Session, "task" | "harness"> & { id: number | null },
  nativeId: string,
  at: number,
): number {
  const { lastInsertRowid } = store
    .query("INSERT INTO turn (task, harness, session, nativeId, startedAt) VALUES (?, ?, ?, ?, ?)")
    .run(task, harness, id, nativeId, at);
  return Number(lastInsertRowid);
}

/** Joins the parts of a reply beforehand, since adding one has the whole reply indexed again. */
export function addMessages(store: Store, turn: number, messages: Message[], at: number): void {
  const joined: Message[] = [];
  for (const message of messages.filter(hasContent)) {
    const last = joined.at(-1);
    if (last && continues(last, message)) last.text += BETWEEN_PARTS + message.text;
    else joined.push({ ...message });
  }
  for (const message of joined) addMessage(store, turn, message, at);
}

export function addMessage(store: Store, turn: number, message: Message, at: number): void {
  if (!hasContent(message)) return;
  const { role, text, attachments } = message;
  const last = store
    .query<{ id: number; role: string }, [number]>(
      "SELECT id, role FROM message WHERE turn = ? ORDER BY id DESC LIMIT 1",
    )
    .get(turn);
  if (last && continues(last, message)) {
    store.query("UPDATE message SET text = text || ? WHERE id = ?").run(BETWEEN_PARTS + text, last.id);
  } else {
    store
      .query("INSERT INTO message (turn, role, text, attachments, createdAt) VALUES (?, ?, ?, ?, ?)")
      .run(turn, role, text, attachments?.join(", ") || null, at);
  }
  store
    .query(
      `UPDATE task SET updatedAt = max(updatedAt, ?), title = coalesce(title, ?)
       WHERE id = (SELECT task FROM turn WHERE id = ?)`,
    )
    .run(at, (role === "user" && shorten(text, TITLE_LENGTH)) || null, turn);
}

/** A file is listed once in a trail, however often it was changed. */
export function addStep(store: Store, turn: number, { kind, text, exitCode }: Step): void {
  store
    .query(
      `INSERT INTO step (turn, kind, text, exitCode) SELECT $turn, $kind, $text, $exitCode
       WHERE $kind = 'command' OR NOT EXISTS (SELECT 1 FROM step WHERE turn = $turn AND kind = $kind AND text = $text)`,
    )
    .run({ turn, kind, text, exitCode });
}

export function endTurn(store: Store, turn: number, outcome: Outcome): void {
  store.query("UPDATE turn SET outcome = ? WHERE id = ?").run(outcome, turn);
}

function hasContent({ text, attachments }: Message): boolean {
  return Boolean(text.trim() || attachments?.length);
}

/** What an agent says between its tool calls is one reply. */
function continues(last: { role: string }, next: Message): boolean {
  return last.role === "assistant" && next.role === "assistant";
}
