import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { adapter, Gateway } from "../test/adapter/client.ts";
import { addAdapter, writeAdapter } from "../test/adapter/fixture.ts";
import { FLAGS, Site } from "../test/adapters/chrome/site.ts";
import { ChatDb } from "../test/adapters/mac/chat-db.ts";
import { must } from "../test/adapters/results.ts";
import { Rig } from "../test/rig/index.ts";
import { growth, growthHeading } from "./growth.ts";
import { timed } from "./report.ts";

type Job = () => Promise<unknown>;

const ROUNDS = 3;
const lookers = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`look${index}`, { kind: "observe", run: "1" }]));

/** Each job of the adapters, through MCP and on the command line, at two sizes. */
export async function adapterGrowth(): Promise<void> {
  await using scope = new AsyncDisposableStack();
  const connect = async (rig: Rig) => scope.use(await Gateway.connect(rig));
  /** The rows that have one `fill` share a rig for each size. */
  const rows = async (
    size: [number, string],
    fill: (rig: Rig, size: number) => unknown,
    jobs: Record<string, (rig: Rig, size: number) => Job | Promise<Job>>,
  ) => {
    const rigs = new Map<number, Promise<Rig>>();
    for (const [what, prepare] of Object.entries(jobs)) {
      const prepared = async (count: number) => {
        const rig = await rigs.getOrInsertComputed(count, async () => {
          const rig = scope.use(await Rig.create({ harnesses: [] }));
          await fill(rig, count);
          return rig;
        });
        const job = await prepare(rig, count);
        return () => timed(job);
      };
      await growth(what, size, prepared, ROUNDS);
    }
  };
  const calling = (tool: string, args: (size: number) => Record<string, unknown>) => async (rig: Rig, size: number) => {
    const [gateway, prepared] = [await connect(rig), args(size)];
    return () => must(gateway, tool, prepared);
  };

  growthHeading("Adapters");
  await rows([5, "adapters"], install, {
    "From spawn to the tool list": (rig) => async () => {
      await using gateway = await Gateway.connect(rig);
      await gateway.toolNames();
    },
    "`adapter list`": (rig) => () => adapter(rig, "list"),
    "`adapter call`": (rig) => () => adapter(rig, "call", "app0", "look0"),
  });
  await rows([6, "tools"], (rig, count) => writeAdapter(rig, "app", { tools: lookers(count) }), {
    "`adapter add`": (rig) => () => adapter(rig, "add", "app", "--yes"),
    "`adapter test`": (rig) => () => adapter(rig, "test", "app"),
  });
  const tools = {
    take: { run: "args.text.length" },
    give: { run: '"x".repeat(args.text)' },
    save: { run: 'saveArtifact("a.bin", new Uint8Array(Number(args.text)))' },
  };
  await rows([500, "KB"], (rig) => addAdapter(rig, "app", { tools }), {
    "A call's argument": calling("app_take", (size) => ({ text: "x".repeat(size * 1000) })),
    "A call's result": calling("app_give", (size) => ({ text: `${size * 1000}` })),
    "Saving an artifact": calling("app_save", (size) => ({ text: `${size * 1000}` })),
  });
  await rows([500, "artifacts"], capture, {
    "`artifacts`": (rig) => () => rig.run(["relay", "artifacts"]),
    "`resources/list`": async (rig) => {
      const { client } = await connect(rig);
      return () => client.request({ method: "resources/list" });
    },
  });
  await rows([5000, "messages"], converse, {
    "Messages: chats": calling("messages_chats", () => ({})),
    "Messages: read": calling("messages_read", () => ({})),
    "Messages: search": calling("messages_search", () => ({ query: "number 7" })),
  });
  const site = scope.use(new Site());
  await rows([200, "table rows"], enableChrome, {
    "Chrome: snapshot": async (rig, count) => {
      const gateway = await connect(rig);
      const row = (index: number) => `<tr><td>Item ${index}<td><a href=#${index}>Open</a><td><input aria-label=Note>`;
      const url = site.page(`<table>${Array.from({ length: count }, (_, index) => row(index)).join("")}</table>`);
      await must(gateway, "chrome_navigate", { url });
      return () => must(gateway, "chrome_snapshot");
    },
  });
}

async function install(rig: Rig, count: number): Promise<void> {
  for (let index = 0; index < count; index++) await addAdapter(rig, `app${index}`, { tools: lookers(5) });
}

function capture(rig: Rig, count: number): void {
  const folder = join(rig.dataDir, "artifacts");
  mkdirSync(folder, { recursive: true });
  for (let index = 0; index < count; index++)
    writeFileSync(join(folder, `app.${`${index}`.padStart(12, "0")}.a.png`), "");
}

async function converse(rig: Rig, count: number): Promise<void> {
  await adapter(rig, "enable", "messages");
  using db = new ChatDb(rig.home, "modern");
  const from = "+12025550101";
  const chat = db.addChat([from]);
  db.db.transaction(() => {
    for (let index = 0; index < count; index++) db.add({ chat, from, text: `Message number ${index}` });
  })();
}

async function enableChrome(rig: Rig): Promise<void> {
  await adapter(rig, "enable", "chrome");
  await adapter(rig, "set", "chrome", "flags", "--", ...FLAGS);
}
