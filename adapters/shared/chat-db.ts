// Messages keeps everything in one SQLite file. These queries hold for its schemas from 2015 on.
import { Database } from "bun:sqlite";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { Unavailable } from "relay/adapter";
import * as z from "zod";

const PATH = join(homedir(), "Library/Messages/chat.db");

/** Read-only, but not `immutable`, which would miss all that is still in the write-ahead log. */
export function openChatDb(): Database {
  try {
    const db = new Database(PATH, { readonly: true });
    db.run("PRAGMA busy_timeout = 5000");
    return db;
  } catch (cause) {
    throw new Unavailable(
      isMissing()
        ? `There is no ${PATH}. This needs a Mac on which Messages is signed in.`
        : `${PATH} cannot be read. A person can allow the terminal that runs Relay under System Settings > Privacy & Security > Full Disk Access, and restart it.`,
      { cause },
    );
  }
}

function isMissing(): boolean {
  try {
    return !statSync(PATH, { throwIfNoEntry: false });
  } catch {
    return false;
  }
}

/** The `chat.style` of a chat with one person. A group's is 43. */
export const DIRECT_STYLE = 45;

/** SQL for the Unix time of the message `m`, in ms. Dates count from 2001: in seconds once, in nanoseconds now. */
export const TIME = "(CASE WHEN m.date > 1e11 THEN m.date / 1000000 ELSE m.date * 1000 END + 978307200000)";

// `attributedBody` is an NSAttributedString as a typedstream. Its characters come after the type tag "+" and their
// length: one byte, or 0x81 and two, or 0x82 and four. The tag "iI" then opens the attributes.
const LENGTH_AT = "(instr(m.attributedBody, x'84012B') + 3)";
const START = `(${LENGTH_AT} + CASE substr(m.attributedBody, ${LENGTH_AT}, 1) WHEN x'81' THEN 3 WHEN x'82' THEN 5 ELSE 1 END)`;
const BODY = `substr(substr(m.attributedBody, 1, instr(m.attributedBody, x'8684026949') - 1), ${START})`;

/** SQL for the text of the message `m`. Decoding it inside SQLite is what keeps a search of every row fast. */
export const TEXT = `coalesce(nullif(m.text, ''), CAST(${BODY} AS TEXT), '')`;

const flag = z.coerce.boolean();

const messageRow = z
  .object({
    id: z.number(),
    guid: z.string(),
    time: z.number().nullable(),
    body: z.string(),
    service: z.string().nullable(),
    address: z.string().nullable(),
    chat: z.string().nullable(),
    chat_identifier: z.string().nullable(),
    style: z.number().nullable(),
    is_from_me: flag,
    is_delivered: flag,
    error: z.number().nullable(),
    item_type: z.number().nullable(),
    // Old files lack these two.
    associated_message_type: z.number().nullish(),
    associated_message_guid: z.string().nullish(),
  })
  .transform((row) => ({
    id: row.id,
    guid: row.guid,
    time: row.time ?? 0,
    // U+FFFC stands where an attachment is.
    text: row.body.replaceAll("\uFFFC", "").trim(),
    service: row.service,
    /** The other person: the sender, or the recipient of one's own message. */
    address: row.address,
    /** Messages joins a row to its chat a moment after it writes the row. */
    chat: row.chat,
    chatIdentifier: row.chat_identifier,
    isGroup: row.style !== DIRECT_STYLE,
    isFromMe: row.is_from_me,
    isDelivered: row.is_delivered,
    error: row.error ?? 0,
    /** Such as a group's new name or member. */
    isEvent: Boolean(row.item_type),
    /** For a tapback, the guid of the message that it was added to or taken from. */
    reactsTo: isTapback(row.associated_message_type ?? 0)
      ? row.associated_message_guid?.split(/[/:]/).at(-1)
      : undefined,
  }));

export type Message = z.output<typeof messageRow>;

function isTapback(type: number): boolean {
  return type >= 2000 && type < 4000;
}

/** `clauses` follow WHERE. They may name the message `m`, its chat `c` and its handle `h`. */
export function selectMessages(db: Database, clauses: string, ...values: (string | number)[]): Message[] {
  const query = db.query(`
    SELECT m.*, m.ROWID AS id, ${TIME} AS time, ${TEXT} AS body, h.id AS address, c.guid AS chat, c.chat_identifier, c.style
    FROM message m
    LEFT JOIN handle h ON h.ROWID = m.handle_id
    LEFT JOIN chat_message_join j ON j.message_id = m.ROWID
    LEFT JOIN chat c ON c.ROWID = j.chat_id
    WHERE ${clauses}`);
  return z.array(messageRow).parse(query.all(...values));
}

/** Ids only grow, so they make a cursor. Dates do not: iCloud adds old messages at any time. */
export function lastMessageId(db: Database): number {
  return db.query<{ id: number | null }, []>("SELECT max(ROWID) AS id FROM message").get()?.id ?? 0;
}

/** As Messages stores it: an email address in lower case, or a phone number with no punctuation. */
export function plainAddress(address: string): string {
  return address.includes("@") ? address.trim().toLowerCase() : address.replace(/[\s().\p{Pd}\p{Cf}]/gu, "");
}

/** Whether a plain address names one person anywhere in the world. */
export function isFullAddress(address: string): boolean {
  return /^(\+\d{7,15}|[^\s@]+@[^\s@]+\.[^\s@]+)$/.test(address);
}

export function chatNamed(db: Database, guid: string): { id: number; identifier: string } {
  const chat = db.query("SELECT ROWID AS id, chat_identifier AS identifier FROM chat WHERE guid = ?").get(guid);
  if (!chat) throw new Error(`There is no chat ${guid}. Use one that \`chats\` lists, or start one with \`send_new\`.`);
  return z.object({ id: z.number(), identifier: z.string() }).parse(chat);
}
