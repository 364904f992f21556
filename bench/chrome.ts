import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { adapter } from "../test/adapter/client.ts";
import { FLAGS, Site } from "../test/adapters/chrome/site.ts";
import { eventually, Rig } from "../test/rig/index.ts";
import { CHECKOUT } from "../test/rig/path.ts";
import { compare, type Figures, heading, median, report, timed } from "./report.ts";

const ROUNDS = 5;
const VALUES: Record<string, string | boolean> = {
  First: "First name",
  Last: "Last name",
  Email: "name@example.com",
  Phone: "555 0100",
  Street: "1 Main Street",
  City: "Lima",
  Postcode: "15001",
  Born: "1990-02-03",
  Country: "Peru",
  Terms: true,
};

type Call = (tool: string, args: Record<string, unknown>) => Promise<string>;
type Journey = (call: Call, url: string) => Promise<unknown>;

/** Opens a React form, fills its ten fields and submits it, in the fewest calls. The peer is @playwright/mcp. */
export async function chrome(): Promise<void> {
  await using rig = await Rig.create({ harnesses: [] });
  await using site = new Site();
  await adapter(rig, "enable", "chrome");
  await adapter(rig, "set", "chrome", "flags", "--", ...FLAGS);
  // The peer does not ask, and a person's time is not the adapter's. The guard still stops and judges each request.
  await adapter(rig, "allow", "chrome", "submit");
  const config = join(rig.home, "playwright.json");
  const launchOptions = { executablePath: Bun.which("chromium"), headless: true, args: FLAGS };
  await Bun.write(config, JSON.stringify({ browser: { browserName: "chromium", launchOptions } }));

  const runs = { relay: [] as Run[], peer: [] as Run[] };
  const measure = (name: keyof typeof runs, command: string[], journey: Journey) => async () => {
    const result = await run(rig, site, command, journey);
    runs[name].push(result);
    return result.cold;
  };
  const figures = (key: keyof Run): Figures => {
    const of = (name: keyof typeof runs) => median(runs[name].slice(1).map((each) => each[key]));
    return { relay: of("relay"), peer: of("peer") };
  };
  const peer = ["node", join(CHECKOUT, "node_modules/@playwright/mcp/cli.js"), "--config", config];
  const cold = await compare(ROUNDS, {
    relay: measure("relay", ["relay", "mcp"], withRelay),
    peer: measure("peer", peer, withPlaywright),
  });
  heading("A form of ten fields in Chromium");
  report("From spawn to the submission, browser's launch included", cold);
  report("In a browser that is open", figures("warm"));
  report("Tool list and results", figures("bytes"), "bytes");
}

const withRelay: Journey = async (call, url) => {
  const page = await call("chrome_navigate", { url });
  const refOf = (name: string) => refIn(page, name, /e\d+/);
  await call("chrome_fill", {
    fields: Object.fromEntries(Object.entries(VALUES).map(([name, value]) => [refOf(name), value])),
  });
  await call("chrome_click", { ref: refOf("送信") });
};

const withPlaywright: Journey = async (call, url) => {
  // It writes the snapshot of a navigation to a file, which an agent would have to read in place of this call.
  await call("browser_navigate", { url });
  const page = await call("browser_snapshot", {});
  const targetOf = (name: string) => refIn(page, name, /(?<=ref=)\w+/);
  const types: Record<string, string> = { Country: "combobox", Terms: "checkbox" };
  const fields = Object.entries(VALUES).map(([name, value]) => ({
    name,
    type: types[name] ?? "textbox",
    target: targetOf(name),
    value: `${value}`,
  }));
  await call("browser_fill_form", { fields });
  await call("browser_click", { target: targetOf("送信") });
};

function refIn(page: string, name: string, pattern: RegExp): string {
  const ref = pattern.exec(page.split("\n").find((line) => line.includes(`"${name}"`)) ?? "")?.[0];
  if (!ref) throw new Error(`There is no ${name} in:\n${page}`);
  return ref;
}

interface Run {
  cold: number;
  warm: number;
  bytes: number;
}

async function run(rig: Rig, site: Site, [command = "", ...args]: string[], journey: Journey): Promise<Run> {
  const client = new Client({ name: "bench", version: "1" });
  let bytes = 0;
  const count = (result: unknown) => {
    bytes += Buffer.byteLength(JSON.stringify(result));
  };
  const call: Call = async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    const text = result.content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
    if (result.isError) throw new Error(`${name} failed: ${text}`);
    count(result);
    return text;
  };
  const submit = async () => {
    await journey(call, site.reactForm());
    const { body } = await eventually(() => site.submissions.pop());
    if (!Bun.deepEquals(JSON.parse(`${body}`), { ...VALUES, Country: "pe" })) throw new Error(`It sent ${body}.`);
  };

  const cold = await timed(async () => {
    await client.connect(new StdioClientTransport({ command, args, cwd: rig.project, env: rig.env }));
    count(await client.listTools());
    await submit();
  });
  const result = { cold, bytes, warm: await timed(submit) };
  await client.close();
  await eventually(() => rig.processes("chromium").length === 0);
  return result;
}
