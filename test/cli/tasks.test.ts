import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Rig } from "../rig/index.ts";
import { json, ok, refused, seed, storeOf, withdraw } from "./helpers.ts";

test("tasks are created, renamed, selected and listed", async () => {
  await using rig = await Rig.create({ harnesses: ["claude"] });
  const first = await json<{ id: string }>(rig, ["new", "Fix", "ls", "-la"]);
  expect(first).toMatchObject({ title: "Fix ls -la", activeHarness: "claude", cwd: rig.project });
  await ok(rig, ["new", "--with", "codex"]);
  await ok(rig, ["rename", "--", "--second"]);
  await ok(rig, ["use", "opencode"]);
  expect(await json(rig, ["status"])).toMatchObject({ title: "--second", activeHarness: "opencode" });

  await ok(rig, ["thread", first.id.slice(0, 6).toUpperCase()]);
  expect(await ok(rig, ["list"])).toMatch(
    /^ {2}\w{8} .*--second.*\n\* \w{8} {2}\d{4}-\d\d-\d\d \d\d:\d\d .*Fix ls -la/,
  );
  expect(await refused(rig, ["thread", "%"])).toContain("There is no task");
  expect(await refused(rig, ["delete", "", "--force"])).toContain("There is no task");
});

test("an ambiguous prefix selects nothing", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const initials = Array.from({ length: 17 }, () => seed(rig, []).charAt(0));
  const shared = initials.find((initial, index) => initials.indexOf(initial) < index) ?? "";
  expect(await refused(rig, ["thread", shared])).toContain(`tasks begin with "${shared}"`);
});

test("a subfolder uses the nearest task above it, within the checkout", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  seed(rig, ["outside"], rig.home);
  mkdirSync(join(rig.project, "a/b"), { recursive: true });
  await refused(rig, ["status"], { cwd: "a/b" });
  seed(rig, ["at the root"]);
  expect(await json(rig, ["status"], { cwd: "a/b" })).toMatchObject({ title: "at the root" });
  await ok(rig, ["new", "nearer"], { cwd: "a" });
  expect(await json(rig, ["status"], { cwd: "a/b" })).toMatchObject({ title: "nearer" });
});

test("handoff defaults to the harness that is behind, and takes in a turn that a dead Relay left running", async () => {
  await using rig = await Rig.create({ harnesses: ["codex", "claude"] });
  seed(rig, ["cut short"]);
  using store = storeOf(rig);
  store.run("UPDATE turn SET outcome = NULL");
  expect(await json(rig, ["handoff"])).toMatchObject({ to: "claude" });
  expect(await ok(rig, ["handoff"])).toMatch(/^<relay-handoff.*interrupted.*> cut short.*<\/relay-handoff>\n$/s);
  const none = await rig.run(["relay", "handoff", "--to", "codex"]);
  expect(none).toEqual({ stdout: "", stderr: "Nothing is due to Codex.\n", exitCode: 0 });
});

test("search takes punctuation as text, reads any script, and leaves out withdrawn turns", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const cases = {
    "c++": "port it to C++",
    "foo.bar()": "call foo.bar() twice",
    '"': 'a " alone',
    "-x": "tar -x fails",
    "--no-verify": "push --no-verify",
    "=>": "a => b",
    AND: "salt and pepper",
    "*": "a * here",
    "[0]": "take list[0]",
    "NEAR(": "NEAR( is syntax",
    测试: "请修复这个测试问题",
    见: "明天再见",
    データベース: "このデータベースは遅い",
    timeout: "把timeout改大",
    데이터: "데이터를 지워",
    "über.x": "ÜBER.X",
    migrations: "one migration ran",
    "second first": "first, then second",
  };
  seed(rig, [...Object.values(cases), "plain c, foo bar, x, 0 or no verify", "first only"]);
  seed(rig, ["taken back: c++"], rig.home);
  withdraw(rig, "taken back: c++");
  for (const [words, text] of Object.entries(cases)) {
    const hits = await json<{ excerpt: string }[]>(rig, ["search", ...words.split(" ")]);
    expect({ words, found: hits.map(({ excerpt }) => excerpt) }).toEqual({ words, found: [text] });
  }
});

test("search shows the newest hits, each around its match", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  seed(rig, ["old needle", `${"hay ".repeat(500)}needle${" hay".repeat(500)}`]);
  const { stdout, stderr } = await rig.run(["relay", "search", "needle", "--limit", "1"]);
  expect(stdout).toMatch(/You: …[hay ]+needle[hay ]+…\n$/);
  expect(stderr).toContain("the newest 1");
});

test("export has the documented shape, and neither session ids nor withdrawn turns", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const id = seed(rig, ["kept", "undone"]);
  withdraw(rig, "undone");
  const text = await ok(rig, ["export"]);
  const time = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(JSON.parse(text)).toMatchObject({
    formatVersion: 1,
    exportedAt: time,
    task: { id, title: "kept", cwd: rig.project, activeHarness: "codex", createdAt: time, updatedAt: time },
    messages: [
      { seq: 1, role: "user", content: "kept", harness: "codex", createdAt: time },
      { seq: 2, role: "assistant", content: "Done." },
    ],
  });
  expect(text).not.toMatch(/native-|undone/);
  await ok(rig, ["new"]);
  expect(JSON.parse(await ok(rig, ["export"]))).toMatchObject({ task: { title: "Untitled task" }, messages: [] });
});

test("an exported file is private and whole, and replaces another only when forced", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  seed(rig, ["kept", "long ".repeat(50_000)]);
  const path = join(rig.project, "task.md");
  writeFileSync(path, "mine", { mode: 0o644 });
  expect(await refused(rig, ["export", "--out", "task.md"])).toContain("--force");
  expect(await refused(rig, ["export", "--out", "no/such.json"])).toContain("no such file or directory");
  const full = await rig.run(["bash", "-c", "trap '' XFSZ; ulimit -f 100; relay export --out task.md --force"]);
  expect(full.stderr).toContain("task.md was not written");
  expect(readFileSync(path, "utf8")).toBe("mine");

  await ok(rig, ["export", "--out", "task.md", "--force"]);
  expect(readFileSync(path, "utf8")).toMatch(/^# kept\n.*## You\n\nkept\n\n## Codex\n\nDone\./s);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readdirSync(rig.project).toSorted()).toEqual([".git", "task.md"]);
});

test("after delete the text is in no file, even with the store open elsewhere", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  using elsewhere = storeOf(rig);
  elsewhere.run("PRAGMA wal_autocheckpoint = 0");
  const secrets = ["zqxjkv", "机密文"];
  const doomed = seed(
    rig,
    Array.from({ length: 300 }, (_, index) => `${secrets.join(" ")} ${index} ${"filler ".repeat(index * 5)}`),
  );
  seed(rig, ["survivor 幸存者"]);
  // Reading the file in this process would drop the locks of its connection.
  const traces = async () =>
    (await rig.run(["grep", "-rlF", ...secrets.flatMap((word) => ["-e", word]), rig.dataDir], { env: { LC_ALL: "C" } }))
      .stdout;

  expect(await refused(rig, ["delete", doomed])).toContain("--force");
  expect(await traces()).toContain("relay.db");
  await ok(rig, ["delete", doomed, "--force"]);
  expect(await traces()).toBe("");
  for (const word of ["survivor", "幸存"]) expect(await json<unknown[]>(rig, ["search", word])).toHaveLength(1);
});
