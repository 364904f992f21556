import { adapter, Gateway } from "../test/adapter/client.ts";
import { ChatDb } from "../test/adapters/mac/chat-db.ts";
import { Rig } from "../test/rig/index.ts";
import { compare, heading, report, timed } from "./report.ts";

const MESSAGES = 500_000;
const CHATS = 100;
const ROUNDS = 5;
const WORDS = "the train is late again so see you at six for dinner and bring those keys if we are still on".split(" ");

/** The messages adapter through the gateway, on a modern chat.db in which every text is in `attributedBody`. */
export async function messages(): Promise<void> {
  await using rig = await Rig.create({ harnesses: [] });
  using db = new ChatDb(rig.home, "modern");
  const chat = fill(db);
  await adapter(rig, "enable", "messages");
  await using gateway = await Gateway.connect(rig);

  const measure = async (what: string, tool: string, args: Record<string, unknown>, expected: string) => {
    const call = async () => {
      const { text } = await gateway.call(`messages_${tool}`, args);
      if (!text.includes(expected)) throw new Error(`${what} gave ${text}`);
    };
    report(what, await compare(ROUNDS, { relay: () => timed(call) }));
  };
  heading(`Messages, ${MESSAGES.toLocaleString("en")} of them`);
  await measure("Search for the oldest message", "search", { query: "SPARE UMBRELLA" }, "spare umbrella");
  await measure("The same, in Cyrillic", "search", { query: "ЗОНТ" }, "зонт");
  await measure("Search for a common word", "search", { query: "the" }, "the");
  await measure("List the chats", "chats", {}, chat);
  await measure("Read a chat", "read", { chat }, "before");
}

/** Returns the chat of the newest message. */
function fill(db: ChatDb): string {
  const people = Array.from({ length: CHATS }, (_, n) => `+1202555${String(100 + n).padStart(4, "0")}`);
  const chats = people.map((from) => ({ from, chat: db.addChat([from]) }));
  const start = Date.now() - MESSAGES * 60_000;
  db.db.transaction(() => {
    for (let n = 0; n < MESSAGES; n++) {
      const words = Array.from({ length: 2 + (n % 19) }, (_, k) => WORDS[Bun.hash.crc32(`${n} ${k}`) % WORDS.length]);
      const text = n === 0 ? "a spare umbrella, зонт" : words.join(" ");
      db.add({ ...chats[n % CHATS], text, at: new Date(start + n * 60_000) });
    }
  })();
  db.db.run("PRAGMA wal_checkpoint(TRUNCATE)");
  return String(chats.at(-1)?.chat);
}
