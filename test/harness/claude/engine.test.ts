import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { HarnessEvent } from "../../../src/harness/events.ts";
import { claude } from "../../drivers/claude.ts";
import { Rig } from "../../rig/index.ts";
import { probe, SUBSCRIPTION, textsOf } from "./support.ts";

const endings = (events: HarnessEvent[]) => events.filter((event) => event.type === "turn-ended");

test("the engine takes a handoff with no request, and reports turns as they read back", async () => {
  await using rig = await Rig.create();
  const file = join(rig.project, "welcome.txt");
  const write = `CALL:Write ${JSON.stringify({ file_path: file, content: "x" })}`;
  const prompts = ["RECALL", "RUN:`touch welcome; exit 3`", "RUN:`touch refused`", write];
  const text = `<relay-handoff tag="t1">\n> MARK-old @welcome.txt ${"x".repeat(119_000)}\n</relay-handoff>`;
  const found = await probe(rig, { prompts, handoff: { tag: "t1", text }, tags: ["t1", "other"] });

  expect(rig.model.turns()[0]).toMatchObject({ prompt: "RECALL", handoffs: [text] });
  expect(found.heldTags).toEqual(["t1"]);
  expect(found.asked).toEqual(["run touch welcome; exit 3", "run touch refused", `use Write on ${file}`]);
  expect(existsSync(join(rig.project, "refused"))).toBe(false);
  expect(textsOf(found.turns)).toEqual(
    prompts.map((text, index) => [text, index ? "tool finished" : "recalled [old]"]),
  );

  const turns = found.turns.toReversed();
  expect(turns.flatMap(({ calls }) => calls)).toEqual([
    { kind: "command", command: "touch welcome; exit 3", exitCode: 3 },
    { kind: "file", path: file },
  ]);
  const reported = (type: string) => found.events.filter((event) => event.type === type);
  expect(reported("tool")).toMatchObject(turns.flatMap(({ id, calls }) => calls.map((call) => ({ turn: id, call }))));
  expect(endings(found.events)).toMatchObject(turns.map(({ id }) => ({ turn: id, outcome: "answered" })));
  expect(found.events.flatMap((event) => (event.type === "text" ? event.text : [])).join("")).toStartWith("recalled");
});

test("the engine tells failures, retry loops and usage limits apart", async () => {
  await using rig = await Rig.create();
  const failed = await probe(rig, { prompts: ["FAIL:400"] });
  expect(endings(failed.events)).toMatchObject([{ outcome: "failed", error: "API Error: 400 scripted failure" }]);
  expect(failed.turns).toMatchObject([{ outcome: "failed", messages: [{ text: "FAIL:400" }] }]);

  const retried = await probe(rig, { prompts: ["FAIL:429"] });
  expect(endings(retried.events)).toMatchObject([{ outcome: "limited" }]);

  const [limited] = endings((await probe(rig, { prompts: ["USAGELIMIT"] }, SUBSCRIPTION)).events);
  expect(limited?.outcome).toBe("limited");
  expect(limited?.resetsAt).toBeGreaterThan(Date.now() + 3_000_000);
});

test("the engine stays at work until a background sub-agent has reported back", async () => {
  await using rig = await Rig.create();
  const input = { description: "errand", prompt: "errand HOLD:errand", run_in_background: true };
  rig.model.script(({ prompt, toolResult, text }) => {
    if (text.includes("<task-notification>")) return { text: "the errand is done" };
    if (prompt !== "delegate") return undefined;
    if (toolResult === undefined) return { call: { name: "Agent", input } };
    rig.model.release("errand");
    return { text: "delegated" };
  });
  const { turns, events } = await probe(rig, { prompts: ["delegate"] });
  expect(textsOf(turns).flat()).toEqual(["delegate", "delegated", "the errand is done"]);
  expect(endings(events).map(({ turn }) => turn)).toEqual(turns.map(({ id }) => id).reverse());
});

test("a session that is open elsewhere can be read but not resumed, until its process dies", async () => {
  await using rig = await Rig.create();
  const session = await claude.runOutside(rig, "the first prompt");
  const elsewhere = rig.terminal(["claude", "--resume", session]);
  await elsewhere.waitFor(claude.isShown);
  await elsewhere.submit("more");
  await elsewhere.waitFor("echo more");

  const where = `is open in another Claude Code (pid ${elsewhere.pid})`;
  expect((await probe(rig, { session, prompts: ["hello"] })).error).toContain(where);
  const read = await probe(rig, { session });
  expect(read.sessions).toMatchObject([{ id: session, directory: rig.project, presence: "open" }]);
  expect(textsOf(read.turns)[0]).toEqual(["the first prompt", "echo the first prompt"]);
  const hosted = rig.terminal(["relay", "claude", "--", "--resume", session]);
  expect(await hosted.exited).toBe(1);
  expect(hosted.output).toContain(where);

  elsewhere.kill("SIGKILL");
  await elsewhere.exited;
  const resumed = await probe(rig, { session, prompts: ["hello"] });
  expect(resumed.sessions).toMatchObject([{ presence: "closed" }]);
  expect(textsOf(resumed.turns).at(-1)).toEqual(["hello", "echo hello"]);
});
