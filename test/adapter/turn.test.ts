import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { json } from "../cli/helpers.ts";
import { drivers } from "../drivers/index.ts";
import { Rig } from "../rig/index.ts";
import { launch, say, turnsEnded } from "../workspace/journey.ts";
import { Gateway } from "./client.ts";
import { addAdapter } from "./fixture.ts";

function turns({ project }: Rig, permission?: string) {
  const turn = (more: string) => ({ run: `runTurn({ prompt: args.text, directory: "${project}", ${more} })` });
  return { manifest: { needs: { turns: permission } }, tools: { read: turn(""), write: turn("readOnly: false") } };
}

test("an adapter starts only the turns that it declares", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  await addAdapter(rig, "none", turns(rig));
  await addAdapter(rig, "reader", turns(rig, "read-only"));
  await using gateway = await Gateway.connect(rig);
  expect((await gateway.call("none_read", { text: "Hi" })).text).toContain('needs "turns": "read-only"');
  expect((await gateway.call("reader_write", { text: "Hi" })).text).toContain('needs "turns": "write"');
});

test("an adapter's turn waits for the checkout, joins its task, and frees the checkout again", async () => {
  await using rig = await Rig.create({ harnesses: ["codex"] });
  await addAdapter(rig, "texts", turns(rig, "write"));
  await using gateway = await Gateway.connect(rig);
  const asking = rig.run(["relay", "ask", "MARK-first HOLD:busy"]);
  await rig.model.waitFor("MARK-first");
  const queued = gateway.call("texts_write", { text: "MARK-second RECALL" });
  // An adapter takes its calls in order, so by the time this one has failed, the turn has been asked for.
  expect((await gateway.call("texts_write", { text: "" })).isError).toBe(true);
  rig.model.release("busy");
  expect((await asking).exitCode).toBe(0);
  expect(JSON.parse((await queued).text)).toEqual({ outcome: "answered", reply: "recalled [first second]" });
  expect((await rig.run(["relay", "ask", "RECALL"])).stdout).toContain("recalled [first second]");
});

test("an adapter's turn is read-only unless it says otherwise", async () => {
  await using rig = await Rig.create({ harnesses: ["codex"], config: { codex: { sandbox_mode: "workspace-write" } } });
  await addAdapter(rig, "texts", turns(rig, "write"));
  await using gateway = await Gateway.connect(rig);
  for (const tool of ["read", "write"]) {
    expect((await gateway.call(`texts_${tool}`, { text: `RUN:\`touch ${tool}\`` })).text).toContain("answered");
  }
  expect(["read", "write"].filter((name) => existsSync(join(rig.project, name)))).toEqual(["write"]);
});

test.each(drivers)(
  "a read-only turn runs beside an open $label, and each knows what the other said",
  async (driver) => {
    await using rig = await Rig.create({ harnesses: [driver.name] });
    await addAdapter(rig, "texts", turns(rig, "read-only"));
    await using gateway = await Gateway.connect(rig);
    const ask = async (text: string) => JSON.parse((await gateway.call("texts_read", { text })).text).reply;
    expect(await ask("MARK-early RECALL")).toBe("recalled [early]");
    expect(await json(rig, ["sessions"])).toEqual([]);
    const terminal = await launch(rig, driver);
    await say(rig, terminal, "desk");

    expect(await ask("MARK-phone RECALL")).toBe("recalled [early desk phone]");
    await terminal.submit("RECALL");
    await terminal.waitFor("recalled [early desk phone]");
    await turnsEnded(rig);
    expect((await rig.run(["relay", "history"])).stdout.match(/MARK-\w+/g)).toEqual([
      "MARK-early",
      "MARK-desk",
      "MARK-phone",
    ]);
  },
);
