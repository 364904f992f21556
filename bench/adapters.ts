import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { linesOf } from "../src/system/lines.ts";
import { line } from "../test/adapter/client.ts";
import { addAdapter, writeAdapter } from "../test/adapter/fixture.ts";
import { Rig } from "../test/rig/index.ts";
import { CHECKOUT } from "../test/rig/path.ts";
import { compare, heading, median, report, timed } from "./report.ts";

const ADAPTERS = 50;
const ROUNDS = 9;
const CALLS = 500;

const GATEWAY = ["relay", "mcp"];
const PLAYWRIGHT = ["node", join(CHECKOUT, "node_modules/@playwright/mcp/cli.js")];

/** The gateway's figures. The peer is @playwright/mcp, and "bare" is the same server with no Relay and no sandbox. */
export async function adapters(): Promise<void> {
  await using rig = await Rig.create({ harnesses: [] });
  const tools = Object.fromEntries(["echo", "a", "b", "c", "d"].map((name) => [name, { run: "args.text" }]));
  for (let index = 0; index < ADAPTERS; index++) await addAdapter(rig, `app${index}`, { tools });
  const bare = await bareServer(rig, await writeAdapter(rig, "bare", { tools }));

  const list = (command: string[]) => async () => {
    const start = performance.now();
    await using server = await connect(rig, command);
    await server.request("tools/list", {});
    const elapsed = performance.now() - start;
    if (rig.processes("__adapter").length > 0) throw new Error("Listing the tools started an adapter.");
    return elapsed;
  };
  const calls = (command: string[], name: string, count: number) => async () => {
    await using server = await connect(rig, command);
    const times: number[] = [];
    const params = { name, arguments: { text: "hello" } };
    while (times.length < count) times.push(await timed(() => server.request("tools/call", params)));
    return median(times);
  };

  heading("Gateway");
  const listing = await compare(ROUNDS, { relay: list(GATEWAY), peer: list(PLAYWRIGHT) });
  report(`From spawn to the tool list, ${ADAPTERS} adapters`, listing);
  report("First call, sandbox included", await compare(ROUNDS, { relay: calls(GATEWAY, "app0_echo", 1) }));
  report(
    "Later calls",
    await compare(3, { relay: calls(GATEWAY, "app0_echo", CALLS), bare: calls(bare, "echo", CALLS) }),
  );
}

/** The command that runs an adapter's server straight on the SDK. */
async function bareServer(rig: Rig, folder: string): Promise<string[]> {
  const file = Bun.file(join(folder, "server.mjs"));
  const reply = 'const reply = (text) => ({ content: [{ type: "text", text }] });';
  await file.write((await file.text()).replace(/import .* from "relay\/adapter";/, reply));
  await symlink(join(CHECKOUT, "node_modules"), join(rig.project, "node_modules"));
  return [process.execPath, join(folder, "server.mjs")];
}

/** Plain JSON-RPC, so that no client's own work is in the figures. */
async function connect(rig: Rig, command: string[]) {
  const child = Bun.spawn(command, { env: rig.env, cwd: rig.project, stdin: "pipe", stdout: "pipe" });
  const lines = linesOf(child.stdout);
  let id = 0;
  const send = (message: object) => {
    child.stdin.write(line(message));
    child.stdin.flush();
  };
  const request = async (method: string, params: object) => {
    send({ id: ++id, method, params });
    const { value } = await lines.next();
    if (!value?.includes('"result"') || value.includes('"isError":true')) throw new Error(`${method} failed: ${value}`);
  };
  await request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  });
  send({ method: "notifications/initialized" });
  return {
    request,
    async [Symbol.asyncDispose]() {
      child.stdin.end();
      await child.exited;
    },
  };
}
