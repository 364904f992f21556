import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { attributedBody } from "./typedstream.ts";

/** `old` has dates in seconds and its text in `text`. `modern` has nanoseconds, and only `attributedBody`. */
export type Era = "old" | "modern";

export interface NewMessage {
  /** Without one, the row is joined to no chat. */
  chat?: string;
  /** Without one, it is the user's own. */
  from?: string;
  text: string;
  at?: Date;
  /** Over the row's other columns. */
  columns?: Record<string, string | number | Uint8Array | null>;
}

const EPOCH = Date.UTC(2001, 0, 1);

/** A generated chat.db, held open for writing in WAL mode, as Messages holds its own. */
export class ChatDb implements Disposable {
  readonly db: Database;

  constructor(
    home: string,
    private readonly era: Era,
  ) {
    this.db = create(join(home, "Library/Messages/chat.db"));
    this.db.run("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF");
    this.db.run(schemaOf(era));
  }

  /** Returns its guid. A name makes it a group. */
  addChat(members: string[], { name = "", service = "iMessage" } = {}): string {
    const identifier = name ? `chat${Bun.hash(name)}` : String(members[0]);
    const guid = `${service};${name ? "+" : "-"};${identifier}`;
    const row = { guid, style: name ? 43 : 45, chat_identifier: identifier, service_name: service, display_name: name };
    const chat_id = this.insert("chat", row);
    for (const member of members) this.insert("chat_handle_join", { chat_id, handle_id: this.handle(member, service) });
    return guid;
  }

  /** Returns its id. */
  add({ chat, from, text, at = new Date(), columns }: NewMessage): number {
    const service = String(columns?.service ?? chat?.split(";")[0] ?? "iMessage");
    const elapsed = BigInt(at.getTime() - EPOCH);
    const id = this.insert("message", {
      guid: crypto.randomUUID(),
      service,
      handle_id: from ? this.handle(from, service) : 0,
      is_from_me: from ? 0 : 1,
      ...(this.era === "old"
        ? { date: elapsed / 1000n, text }
        : { date: elapsed * 1_000_000n, attributedBody: attributedBody(text) }),
      ...columns,
    });
    if (chat) this.join(id, chat);
    return id;
  }

  join(message: number, chat: string): void {
    const sql = "INSERT INTO chat_message_join (chat_id, message_id) SELECT ROWID, ? FROM chat WHERE guid = ?";
    this.db.query(sql).run(message, chat);
  }

  attach(message_id: number, filename: string, mime_type: string): number {
    const transfer_name = filename.split("/").at(-1) ?? "";
    const attachment_id = this.insert("attachment", { filename, mime_type, transfer_name, total_bytes: 5 });
    this.insert("message_attachment_join", { message_id, attachment_id });
    return attachment_id;
  }

  [Symbol.dispose](): void {
    this.db.close();
  }

  private handle(id: string, service: string): number {
    const query = this.db.query<{ ROWID: number }, string[]>("SELECT ROWID FROM handle WHERE id = ? AND service = ?");
    return query.get(id, service)?.ROWID ?? this.insert("handle", { id, service });
  }

  private insert(table: string, row: Record<string, string | number | bigint | Uint8Array | null>): number {
    const names = Object.keys(row);
    const query = this.db.query(`INSERT INTO ${table} (${names}) VALUES (${names.map(() => "?")})`);
    return Number(query.run(...Object.values(row)).lastInsertRowid);
  }
}

/** One account's file of the Contacts application. */
export function writeContacts(home: string, people: { names: (string | null)[]; phone?: string; email?: string }[]) {
  using db = create(join(home, "Library/Application Support/AddressBook/Sources/A/AddressBook-v22.abcddb"));
  db.run(`
    CREATE TABLE ZABCDRECORD (Z_PK INTEGER PRIMARY KEY, ZFIRSTNAME TEXT, ZLASTNAME TEXT, ZORGANIZATION TEXT);
    CREATE TABLE ZABCDPHONENUMBER (Z_PK INTEGER PRIMARY KEY, ZOWNER INTEGER, ZFULLNUMBER TEXT);
    CREATE TABLE ZABCDEMAILADDRESS (Z_PK INTEGER PRIMARY KEY, ZOWNER INTEGER, ZADDRESS TEXT)`);
  for (const { names, phone, email } of people) {
    const owner = db.run("INSERT INTO ZABCDRECORD VALUES (NULL, ?, ?, ?)", names).lastInsertRowid;
    if (phone) db.run("INSERT INTO ZABCDPHONENUMBER VALUES (NULL, ?, ?)", [owner, phone]);
    if (email) db.run("INSERT INTO ZABCDEMAILADDRESS VALUES (NULL, ?, ?)", [owner, email]);
  }
}

function create(path: string): Database {
  mkdirSync(dirname(path), { recursive: true });
  return new Database(path);
}

function schemaOf(era: Era): string {
  const modern = (sql: string) => (era === "modern" ? sql : "");
  const id = "ROWID INTEGER PRIMARY KEY AUTOINCREMENT";
  // The real table is wide, which a scan pays for.
  const unused = Array.from({ length: era === "modern" ? 70 : 38 }, (_, n) => `unused_${n} INTEGER DEFAULT 0`);
  return `
    CREATE TABLE handle (${id}, id TEXT NOT NULL, service TEXT NOT NULL, UNIQUE (id, service));
    CREATE TABLE chat (${id}, guid TEXT UNIQUE NOT NULL, style INTEGER, chat_identifier TEXT, service_name TEXT, display_name TEXT);
    CREATE TABLE message (
      ${id}, guid TEXT UNIQUE NOT NULL, text TEXT, handle_id INTEGER DEFAULT 0, attributedBody BLOB, service TEXT,
      error INTEGER DEFAULT 0, date INTEGER, is_delivered INTEGER DEFAULT 0, is_from_me INTEGER DEFAULT 0,
      ${unused.slice(0, 20)}, item_type INTEGER DEFAULT 0, ${unused.slice(20)}
      ${modern(", associated_message_guid TEXT, associated_message_type INTEGER DEFAULT 0")}
    );
    CREATE TABLE attachment (${id}, filename TEXT, mime_type TEXT, transfer_name TEXT, total_bytes INTEGER DEFAULT 0);
    CREATE TABLE chat_handle_join (chat_id INTEGER, handle_id INTEGER, UNIQUE (chat_id, handle_id));
    CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER, PRIMARY KEY (chat_id, message_id));
    CREATE TABLE message_attachment_join (message_id INTEGER, attachment_id INTEGER, UNIQUE (message_id, attachment_id));
    CREATE INDEX message_idx_date ON message (date);
    CREATE INDEX chat_message_join_idx_message_id_only ON chat_message_join (message_id)`;
}
