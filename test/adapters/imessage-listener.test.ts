import { afterAll, beforeAll, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { adapter, Gateway } from "../adapter/client.ts";
import { eventually, Rig } from "../rig/index.ts";
import { ChatDb, type NewMessage } from "./mac/chat-db.ts";
import { Mac, messagesApp } from "./mac/mac.ts";

const OWNER = "+12025550101";
const STRANGER = "+447700900101";

// One listener, taken through its life in order.
const scope = new AsyncDisposableStack();
let rig: Rig;
let db: ChatDb;
let mac: Mac;
let gateway: Gateway;
let chat: string;

beforeAll(async () => {
  rig = scope.use(await Rig.create({ harnesses: ["codex"], config: { codex: { sandbox_mode: "workspace-write" } } }));
  db = scope.use(new ChatDb(rig.home, "modern"));
  mac = scope.use(new Mac(rig, messagesApp(db)));
  chat = db.addChat([OWNER]);
  await adapter(rig, "enable", "imessage-listener");
  gateway = scope.use(await Gateway.connect(rig));
});
afterAll(() => scope.disposeAsync());

const say = async (tool: string) => (await gateway.call(`imessage-listener_${tool}`)).text;
const text = (text: string, more: Partial<NewMessage> = {}) => db.add({ chat, from: OWNER, text, ...more });
const replies = () => mac.scripts.map(({ args }) => args[1]);

interface Status {
  isListening: boolean;
  answering?: number;
  recent: { id: number; outcome: string }[];
  settings: Record<string, unknown>;
}

/** A call that meets a restart fails, and is made again. */
function statusWhere<T>(pick: (status: Status) => T) {
  return eventually(async () => {
    const { isError, text } = await gateway.call("imessage-listener_status");
    return !isError && pick(JSON.parse(text));
  });
}

const outcomeOf = (id: number) => statusWhere(({ recent }) => recent.find((event) => event.id === id)?.outcome);

async function set(key: string, value: string): Promise<void> {
  await adapter(rig, "set", "imessage-listener", key, value);
  await statusWhere(({ settings }) => String(settings[key]) === value);
}

test("is off and hears nobody until a person says otherwise", async () => {
  expect(JSON.parse(await say("status"))).toMatchObject({
    isListening: false,
    settings: { senders: [], write: false },
  });
  expect(await say("start")).toMatch(/^Unavailable: No sender is allowed.*\nTurns have no directory/);
  const asAgent = { env: { RELAY_RUN: "1" } };
  const { stderr } = await rig.run(["relay", "adapter", "set", "imessage-listener", "senders", STRANGER], asAgent);
  expect(stderr).toContain("Only a person");
  await set("senders", "202-555-0101");
  expect(await say("start")).toContain("nor a number with its country code");
});

test("ignores all but a new iMessage from a listed sender, which a dry run only reports", async () => {
  await set("senders", "+1 (202) 555-0101");
  await set("directory", rig.project);
  await set("dryRun", "true");
  text("Before the start");
  expect(JSON.parse(await say("start")).isListening).toBe(true);

  db.add({ chat, text: "The user's own" });
  text("Synced late", { at: new Date(Date.now() - 3_600_000) });
  text("In a group", { chat: db.addChat([OWNER, STRANGER], { name: "Lunch" }) });
  text("By SMS", { chat: db.addChat([OWNER], { service: "SMS" }) });
  text("By RCS, in the same chat", { columns: { service: "RCS" } });
  text("From abroad", { chat: db.addChat([STRANGER]), from: STRANGER });
  text("Liked “it”", { columns: { associated_message_type: 2001, associated_message_guid: "p:0/A" } });
  text("[Relay] An echo");
  const at = new Date();
  text("https://example.com", { at });
  await outcomeOf(text("https://example.com", { at }));

  expect((await statusWhere(({ recent }) => recent)).map(({ outcome }) => outcome.replace("ignored: ", ""))).toEqual([
    "it is not in a direct chat",
    "it is not an iMessage",
    "it is not an iMessage",
    "its sender is not listed",
    "it is not a text",
    "it is a reply of Relay's",
    `dry run: would run a turn for ${OWNER}`,
    "it is a duplicate",
  ]);
  expect([rig.model.requests, mac.scripts]).toEqual([[], []]);
});

test("a text runs in the task while the checkout is busy, and is answered in its chat", async () => {
  await set("dryRun", "false");
  await rig.run(["relay", "ask", "MARK-desk"]);
  const asking = rig.run(["relay", "ask", "HOLD:busy"]);
  await rig.model.waitFor("HOLD:busy");
  expect(await outcomeOf(text("MARK-phone RECALL"))).toBe("answered; the reply is confirmed");
  rig.model.release("busy");
  await asking;
  expect(mac.scripts).toMatchObject([{ args: [chat, "[Relay] recalled [desk phone]"] }]);
});

test("a text that Messages stores again does not run again", async () => {
  const guid = db.db
    .query("DELETE FROM message WHERE ROWID = (SELECT max(ROWID) FROM message WHERE NOT is_from_me) RETURNING guid")
    .values()[0]?.[0];
  const again = text("MARK-phone RECALL", { at: new Date(Date.now() - 60_000), columns: { guid: String(guid) } });
  expect(await outcomeOf(again)).toBe("ignored: it has been taken before");
});

test("a turn cannot write until a person allows it", async () => {
  await outcomeOf(text("RUN:`touch before`"));
  await set("write", "true");
  await outcomeOf(text("RUN:`touch after`"));
  expect(replies().slice(1)).toEqual(["[Relay] tool finished", "[Relay] tool finished"]);
  expect(["before", "after"].filter((name) => existsSync(join(rig.project, name)))).toEqual(["after"]);
});

test("after a crash, the text that was running is not run again, and the one behind it is", async () => {
  const running = text("HOLD:crash");
  const waiting = text("Behind it");
  await rig.model.waitFor("HOLD:crash");
  for (const { pid } of rig.processes("__adapter")) process.kill(pid, "SIGKILL");
  expect(await outcomeOf(waiting)).toStartWith("answered");
  expect(await outcomeOf(running)).toBe("cut off by a restart");
  expect(replies().slice(3)).toEqual([
    expect.stringContaining("will not run again"),
    expect.stringContaining("behind it"),
  ]);
  expect(rig.model.turns().filter(({ prompt }) => prompt.endsWith("HOLD:crash"))).toHaveLength(1);
});

test("stop interrupts a turn, and texts sent while it is stopped never run", async () => {
  const id = text("HOLD:stop");
  const request = await rig.model.waitFor("HOLD:stop");
  expect(JSON.parse(await say("stop"))).toMatchObject({ isListening: false });
  expect(await outcomeOf(id)).toBe("interrupted by stop");
  await eventually(() => request.state === "aborted");
  const missed = text("While stopped");
  await say("start");
  await outcomeOf(text("[Relay] A later one"));
  expect((await statusWhere(({ recent }) => recent)).map(({ id }) => id)).not.toContain(missed);
});

test("the rate limit counts the turns from before a restart, and is announced once", async () => {
  await set("perHour", "6");
  const [turns, sent] = [rig.model.turns().length, replies().length];
  text("One too many");
  expect(await outcomeOf(text("Two too many"))).toContain("over the rate limit");
  expect(replies().slice(sent)).toEqual([expect.stringContaining("the limit is 6 an hour")]);
  expect(rig.model.turns()).toHaveLength(turns);
});
