import type { Database } from "bun:sqlite";
import * as z from "zod";
import { DIRECT_STYLE, TIME } from "../shared/chat-db.ts";
import { type Contact, Contacts, fits } from "./contacts.ts";

const chatRow = z.object({
  guid: z.string(),
  name: z.string().nullable(),
  style: z.number().nullable(),
  service: z.string().nullable(),
  time: z.number().nullable(),
  members: z.string().transform((json) => z.array(z.string()).parse(JSON.parse(json))),
});

// CROSS JOIN has SQLite read the messages once, in order, which is much faster than seeking each chat's.
const CHATS = `
  SELECT c.guid, c.display_name AS name, c.style, c.service_name AS service, time,
    (SELECT json_group_array(DISTINCT h.id) FROM chat_handle_join j JOIN handle h ON h.ROWID = j.handle_id
      WHERE j.chat_id = c.ROWID) AS members
  FROM chat c LEFT JOIN (
    SELECT chat_id, max(${TIME}) AS time
    FROM message m CROSS JOIN chat_message_join ON message_id = m.ROWID GROUP BY chat_id
  ) ON chat_id = c.ROWID
  ORDER BY time DESC`;

/** The most recently used first. */
export function findChats(db: Database, query: string) {
  const contacts = new Contacts();
  return z
    .array(chatRow)
    .parse(db.query(CHATS).all())
    .map(({ guid, name, style, service, time, members }) => ({
      chat: guid,
      name: name || undefined,
      isGroup: style !== DIRECT_STYLE,
      service,
      members: members.map((address) => contacts.label(address)),
      lastAt: time === null ? undefined : new Date(time),
    }))
    .filter(({ name = "", members }) => fits(query, [name, ...members]));
}

/** The people in Contacts, then the addresses that only Messages knows. */
export function findContacts(db: Database, query: string): Partial<Contact>[] {
  const contacts = new Contacts();
  const strangers = db
    .query<{ id: string }, []>("SELECT DISTINCT id FROM handle ORDER BY id")
    .all()
    .filter(({ id }) => !contacts.nameOf(id))
    .map(({ id }) => ({ name: undefined, addresses: [id] }));
  return [...contacts.all.toSorted((a, b) => a.name.localeCompare(b.name)), ...strangers].filter(
    ({ name = "", addresses }) => fits(query, [name, ...addresses]),
  );
}
