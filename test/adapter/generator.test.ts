import { expect, test } from "bun:test";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { eventually, Rig } from "../rig/index.ts";
import { foldersIn, play, proposes, reads, says, writes, writesServer } from "./author.ts";
import { adapter, PREINSTALLED } from "./client.ts";
import { addAdapter } from "./fixture.ts";

const state = { name: "state", kind: "observe", description: "Says whether the lamp is on." };
const smash = { name: "smash", kind: "act", irreversible: true, description: "Breaks the bulb." };
const lamp = { name: "lamp", description: "A lamp.", tools: [state] };
const QUESTION = "Accept this plan? Type yes, no, or what to change:";
const NEW = ["relay", "adapter", "new", "lamp", "Watch the lamp"];
const IMPROVE = ["relay", "adapter", "improve", "lamp", "Make it brighter"];

async function shown(rig: Rig) {
  return JSON.parse(await adapter(rig, "show", "lamp", "--json"));
}

async function rigWithLamp(): Promise<Rig> {
  const rig = await Rig.create({ harnesses: ["codex"] });
  const settings = { token: { type: "string", secret: true, description: "The token." } };
  const tools = { state: { ...state, run: '"old"' }, smash: { ...smash, run: '"smashed"' } };
  await addAdapter(rig, "lamp", { tools, manifest: { settings } });
  await adapter(rig, "set", "lamp", "token", "hunter2");
  await adapter(rig, "allow", "lamp", "smash");
  return rig;
}

// Codex generates the adapter in player.test.ts, and in the tests below.
test.each(["opencode", "claude"] as const)("%s plans read-only, then writes, in one session", async (harness) => {
  await using rig = await Rig.create({ harnesses: [harness] });
  await Bun.write(join(rig.project, "lamp.md"), "The lamp speaks MARK-morse.");
  const planning = [reads("docs/adapter-contract.md"), reads("docs/application/lamp.md"), writes("adapter/early", "")];
  play(rig, planning, proposes(lamp), writesServer({ state: '"on"' }));

  const { stdout, stderr } = await rig.run([...NEW, "--with", harness, "--docs", "lamp.md", "--yes", "--json"]);
  expect(stderr).toEndWith("Calling state\n");
  expect(JSON.parse(stdout)).toMatchObject({ repairs: 0, files: [{ path: "server.mjs", change: "Adds" }] });
  expect(rig.model.turns(harness).at(-1)?.text).toMatch(/# The adapter contract.*MARK-morse.*accepted this plan/s);
  expect(await adapter(rig, "call", "lamp", "state")).toBe("on");
});

test("a person reviews a plan and changes it, and gets exactly the one accepted", async () => {
  await using rig = await Rig.create({ harnesses: ["codex"], env: PREINSTALLED });
  await Bun.write(join(rig.project, "manual/api/lamp.md"), "GET /state");
  await Bun.write(join(rig.project, "manual/.env"), "private");
  symlinkSync(join(rig.home, ".gitconfig"), join(rig.project, "manual/link"));
  const codexConfig = () => Bun.file(join(rig.home, ".codex/config.toml")).text();
  const configured = await codexConfig();
  const dependencies = { zod: (await import("zod/package.json")).version };
  const greedy = { ...lamp, description: "A\x1b]0;owned\x07lamp.", needs: { write: ["~/.bashrc"] }, dependencies };
  play(rig, reads("docs/application"), proposes({ ...lamp, tools: [{ ...state, irreversible: true }] }));
  const terminal = rig.terminal([...NEW, "--docs", "manual", "--model", "chosen"]);
  const corrected = rig.model.script(({ prompt }) =>
    /could not use/.test(prompt) ? proposes(greedy)("codex") : undefined,
  );

  const review = await terminal.waitFor(QUESTION);
  corrected();
  expect(review).toContain('Only a tool of the kind "act"');
  expect(review).toMatch(/state +read-only/);
  expect(review).toContain("Read and change ~/.bashrc. This amounts to full control of your account.");
  expect(review).toContain(`Install zod@${dependencies.zod} from npm.`);
  expect(terminal.output).not.toContain("\x1b]0;");
  expect(rig.model.turns()[1]?.toolResult).toMatch(/(?<!link|env)\W+api\/\W*$/);

  play(rig, proposes(lamp), writes("adapter/adapter.json", JSON.stringify(greedy)), writesServer({ state: '"on"' }));
  terminal.press("enter");
  await terminal.waitFor((screen) => screen.split(QUESTION).length === 3);
  await terminal.submit("It needs no files");
  await terminal.waitFor(/Reach nothing outside its sandbox\.\s+Accept this plan/);
  await terminal.submit("yes");
  await terminal.waitFor("lamp passed its check, and is enabled: lamp_state.");
  expect(await terminal.exited).toBe(0);

  const { manifest, folder } = await shown(rig);
  expect(manifest).toMatchObject({ description: "A lamp.", needs: { write: [] } });
  expect(readdirSync(folder).sort()).toEqual(["adapter.json", "server.mjs"]);
  expect(rig.model.turns().at(-1)?.text).toContain("> It needs no files");
  expect([...new Set(rig.model.turns().map(({ model }) => model))]).toEqual(["chosen"]);
  expect(await codexConfig()).toBe(configured);
  expect(foldersIn(rig, "staging")).toEqual([]);
});

test("an improvement says what changes, and inherits no standing yes", async () => {
  await using rig = await rigWithLamp();
  const { manifest } = await shown(rig);
  const dim = { name: "dim", kind: "act", description: "Dims it." };
  const plan = { ...manifest, tools: [state, smash, dim], needs: { ports: [8123] } };
  const server = (value: string) => writesServer({ state: value, smash: '""', dim: '""' });
  play(
    rig,
    reads("adapter/server.mjs"),
    proposes(plan),
    server("Promise.reject(Error(settings.token))"),
    server('"new"'),
  );

  const terminal = rig.terminal(IMPROVE);
  const review = await terminal.waitFor(QUESTION);
  expect(review).toContain("Adds the tool dim.");
  expect(review).toContain("New permission: Connect to port 8123 on this machine.");
  expect(review).toContain("Your standing yes for smash lapses");
  expect(review).toContain("The new code gets your secret token.");
  expect(rig.model.turns()[1]?.toolResult).toContain("old");
  await terminal.submit("y");
  await terminal.waitFor(/Changes +server\.mjs/);

  expect(await adapter(rig, "call", "lamp", "state")).toBe("new");
  expect(await shown(rig)).toMatchObject({ allowed: [], settings: { token: "(set)" } });
  expect(rig.model.turns().at(-1)?.prompt).toContain("state failed when called with {}: [secret]");
  expect(rig.model.turns().at(-1)?.text).not.toContain("hunter2");
});

test("a no, a failure, Ctrl+C and SIGKILL leave the installed version, and nothing staged", async () => {
  await using rig = await rigWithLamp();
  const before = await shown(rig);
  const versions = foldersIn(rig, "code");
  const isAsItWas = async () => {
    // The sweep after a kill can be missing from the process table for the moment of its exec.
    const isSwept = () => foldersIn(rig, "staging").length === 0 && foldersIn(rig, "code").length === versions.length;
    await eventually(() => isSwept() && rig.processes().length === 0);
    expect([await shown(rig), foldersIn(rig, "code"), foldersIn(rig, "staging")]).toEqual([before, versions, []]);
  };

  play(rig, proposes(lamp));
  const declined = rig.terminal(IMPROVE);
  await declined.waitFor(QUESTION);
  declined.press("ctrl+c");
  await declined.waitFor("You did not accept the plan.");
  await isAsItWas();

  play(rig, proposes(lamp), writesServer({ other: '""' }), says("No."), says("No."), says("No."));
  const failed = await rig.run([...IMPROVE, "--yes"]);
  expect(failed.stderr).toContain("even after 3 repairs:\n- The server lacks the manifest's tool state.");
  expect(failed.exitCode).toBe(1);
  await isAsItWas();

  play(rig, proposes(lamp), () => ({ hold: "writing" }));
  const earlier = rig.model.requests.length;
  const interrupted = rig.terminal([...IMPROVE, "--yes"]);
  await rig.model.waitFor(
    (request) => rig.model.requests.indexOf(request) >= earlier && /accepted/.test(request.prompt),
  );
  interrupted.press("ctrl+c");
  await interrupted.waitFor("It was cancelled. Nothing was installed.");
  await isAsItWas();

  play(rig, proposes(lamp), writesServer({ state: "new Promise(() => {})" }));
  const killed = rig.spawn([...IMPROVE, "--yes"]);
  await killed.waitFor("Calling state");
  expect([foldersIn(rig, "staging").length, foldersIn(rig, "code").length]).toEqual([1, 2]);
  killed.kill("SIGKILL");
  await isAsItWas();
  expect(await adapter(rig, "call", "lamp", "state")).toBe("old");
});

test("links in the staging folder are not followed", async () => {
  await using rig = await Rig.create({ harnesses: ["codex"] });
  const outside = join(rig.home, "outside");
  await Bun.write(outside, "private");
  const links = () => {
    const [staging = ""] = foldersIn(rig, "staging");
    for (const name of ["adapter.json", "server.mjs"]) symlinkSync(outside, join(staging, "adapter", name));
    return { text: "Written." };
  };
  play(rig, proposes(lamp), links, () => ({ fail: 400 }));

  const { stderr } = await rig.run([...NEW, "--yes"]);
  expect(stderr).toMatch(/adapter\/server\.mjs is not a plain file.*Codex failed: .*Nothing was installed/s);
  expect(await Bun.file(outside).text()).toBe("private");
});

test("what cannot succeed is refused before a model is called", async () => {
  await using rig = await Rig.create({ harnesses: ["codex"] });
  await addAdapter(rig, "fan", { tools: { spin: { run: '""' } } });
  await Bun.write(join(rig.project, "big.md"), new Uint8Array(21 * 2 ** 20));
  const refusal = async (words: string, env = {}) => {
    const { stderr, exitCode } = await rig.run(["relay", "adapter", ...words.split(" ")], { env });
    expect(exitCode).toBe(1);
    return stderr;
  };

  expect(await refusal("new lamp Watch")).toContain("Nobody is here to review the plan.");
  expect(await refusal("new lamp Watch --yes", { RELAY_RUN: "1" })).toContain("Only a person may accept");
  expect(await refusal("new lamp --yes")).toContain("An argument is missing.");
  expect(await refusal("new ../lamp Watch --yes")).toContain("cannot be an adapter's name");
  expect(await refusal("new fan Spin --yes")).toContain("relay adapter improve fan");
  expect(await refusal("improve lamp Watch --yes")).toContain('No adapter called "lamp" is installed.');
  expect(await refusal("new lamp Watch --yes --with claude")).toContain("Claude Code is not installed");
  expect(await refusal("new lamp Watch --yes --docs absent")).toContain("There is no documentation at absent.");
  expect(await refusal("new lamp Watch --yes --docs big.md")).toContain("2000 files and 20 MB");
  expect(rig.model.requests).toEqual([]);
});
