import type { Database } from "bun:sqlite";
import { chatNamed, type Message, selectMessages, TEXT } from "../shared/chat-db.ts";
import { attachmentsOf } from "./attachments.ts";
import { Contacts } from "./contacts.ts";

interface Filter {
  chat?: string | undefined;
  query?: string | undefined;
  /** A message's id. */
  before?: number | undefined;
  limit: number;
}

/** The newest messages that fit, oldest first, and the `before` that gives the page ahead of them. */
export function findMessages(db: Database, filter: Filter) {
  const ids = newestIds(db, { ...filter, limit: filter.limit + 1 });
  const page = ids.slice(0, filter.limit).reverse();
  const contacts = new Contacts();
  return {
    messages: page
      .flatMap((id) => selectMessages(db, "m.ROWID = ? LIMIT 1", id))
      .map((message) => ({ ...view(db, message, contacts), chat: filter.chat ? undefined : message.chat })),
    before: ids.length > page.length ? page[0] : undefined,
  };
}

function newestIds(db: Database, { chat, query, before, limit }: Filter): number[] {
  // Deleted messages linger for 30 days, joined to no chat.
  const conditions = ["m.item_type = 0", "EXISTS (SELECT 1 FROM chat_message_join WHERE message_id = m.ROWID)"];
  const values: (string | number)[] = [];
  const where = (condition: string, ...own: (string | number)[]) => {
    conditions.unshift(condition);
    values.unshift(...own);
  };
  if (query !== undefined) where(...holding(query));
  if (chat !== undefined) {
    where("m.ROWID IN (SELECT message_id FROM chat_message_join WHERE chat_id = ?)", chatNamed(db, chat).id);
  }
  if (before !== undefined) {
    if (selectMessages(db, "m.ROWID = ?", before).length === 0) {
      throw new Error(`There is no message ${before}. Use the \`before\` of the last page.`);
    }
    where("(m.date, m.ROWID) < (SELECT date, ROWID FROM message WHERE ROWID = ?)", before);
  }
  // The bare column has an index, and a date in seconds is older than any in nanoseconds.
  const sql = `SELECT m.ROWID AS id FROM message m WHERE ${conditions.join(" AND ")} ORDER BY m.date DESC, id DESC LIMIT ?`;
  return db
    .query<{ id: number }, (string | number)[]>(sql)
    .all(...values, limit)
    .map(({ id }) => id);
}

/** LIKE is the faster, but it ignores the case of ASCII letters only. */
function holding(query: string): [condition: string, pattern: string] {
  return /^[a-z\d ]+$/i.test(query) ? [`${TEXT} LIKE ?`, `%${query}%`] : [`${TEXT} GLOB ?`, globFor(query)];
}

/** Spells out each letter's cases, and the forms of a quote, which keyboards curl. */
function globFor(query: string): string {
  const parts = [...query.normalize()].map((character) => {
    const quotes = ["'‘’", '"“”'].find((kind) => kind.includes(character));
    const cases = [character, character.toLowerCase(), character.toUpperCase()].filter(
      (form) => [...form].length === 1,
    );
    const forms = new Set(quotes ?? cases);
    return forms.size > 1 || "*?[".includes(character) ? `[${[...forms].join("")}]` : character;
  });
  return `*${parts.join("")}*`;
}

function view(db: Database, message: Message, contacts: Contacts) {
  const { id, time, isFromMe, address, text, reactsTo, error } = message;
  const attachments = attachmentsOf(db, id);
  return {
    id,
    at: new Date(time),
    from: isFromMe ? "me" : contacts.label(address ?? "unknown"),
    text,
    attachments: attachments.length > 0 ? attachments : undefined,
    reactsTo: reactsTo && selectMessages(db, "m.guid = ?", reactsTo)[0]?.id,
    hasFailed: (isFromMe && error !== 0) || undefined,
  };
}
