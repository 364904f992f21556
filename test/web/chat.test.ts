import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { json, ok, refused, seed } from "../cli/helpers.ts";
import { codex } from "../drivers/index.ts";
import { eventually, Rig } from "../rig/index.ts";
import { launch } from "../workspace/journey.ts";
import { expectAccessible, Site, send, turnsEnded } from "./site.ts";

test("one chat runs across all three harnesses, with handoffs, an approval, a question and a model", async () => {
  const provider = { scripted: { models: { other: {} } } };
  await using rig = await Rig.create({ config: { opencode: { provider } } });
  await using site = await Site.start(rig);
  const page = await site.open();

  await (await send(page, "note MARK-one")).getByText("echo note mark-one").waitFor();

  const asking = await send(page, "MARK-two RUN:`touch approved`", "Claude Code");
  await asking.getByRole("form", { name: "Approval" }).getByText("touch approved").waitFor();
  await page.getByRole("radio", { name: "OpenCode" }).click();
  await expectAccessible(page);
  expect(existsSync(join(rig.project, "approved"))).toBe(false);
  await asking.getByRole("button", { name: "Approve" }).press("Enter");
  await page.locator("textarea:focus").waitFor();
  await asking.getByText("Trail: 1 command run").click();
  await asking.getByRole("listitem").getByText("touch approved").waitFor();

  await page.getByRole("combobox", { name: "Model" }).selectOption("scripted/other");
  const recalling = await send(page, "RECALL");
  await recalling.getByText("recalled [one two]").waitFor();
  const request = rig.model.turns("opencode")[0];
  expect(request?.model).toBe("other");
  await recalling.getByRole("button", { name: "Handoff to OpenCode" }).click();
  expect(await page.getByRole("dialog").locator("pre").textContent()).toBe(request?.handoffs[0] ?? "");
  await page.keyboard.press("Escape");
  await recalling.locator("button:focus").waitFor();

  const options = ["Red", "Blue"].map((label) => ({ label, description: "A colour" }));
  const questions = [{ question: "Which?", header: "Pick", options }];
  const questioning = await send(page, `CALL:question ${JSON.stringify({ questions })}`);
  await questioning.getByRole("radio", { name: "Blue" }).check();
  await questioning.getByRole("button", { name: "Answer" }).click();
  await questioning.getByText("tool finished").waitFor();
  expect(rig.model.turns().at(-1)?.toolResult).toContain("Blue");

  const writing = await send(page, 'CALL:write {"filePath":"new.txt","content":"fresh"}');
  await writing.getByText("tool finished").waitFor();
  await writing.getByText("write new.txt").click();
  await writing.getByText("+fresh").waitFor();

  await (await send(page, "RECALL again", "Codex")).getByText("recalled [one two]").waitFor();
  await page.getByRole("button", { name: "Handoff to Codex" }).waitFor();
  expect(await page.getByRole("button", { name: /^Handoff to/ }).allTextContents()).toEqual(
    ["Claude Code", "OpenCode", "Codex"].map((label) => `Handoff to ${label}`),
  );
  expect(site.errors).toEqual([]);

  site.server.kill("SIGINT");
  expect((await site.server.exited).exitCode).toBe(0);
  await page.getByText("The connection to Relay is lost").waitFor();
  await eventually(() => rig.processes(/codex|opencode|claude/).length === 0);
});

test("turns queue, survive a reload and a dropped connection, stop, outlive a dead engine, and go on in a terminal", async () => {
  await using rig = await Rig.create({ harnesses: ["codex"] });
  await using site = await Site.start(rig);
  const page = await site.open();
  const backEnds = () => rig.processes(/app-server/).map(({ pid }) => pid);

  const first = await send(page, "MARK-first PAUSE:first");
  await first.getByText(/^ec/).waitFor();
  const engine = backEnds();
  await page.keyboard.press("Control+Shift+O");
  await page.getByText("What shall we do in project?").waitFor();
  const second = await send(page, "second HOLD:never");
  await second.getByText("Queued behind 1 turn").waitFor();
  const third = await send(page, "third");
  await third.getByText("Queued behind 2 turns").waitFor();
  await third.getByRole("button", { name: "Cancel" }).click();
  await third.getByRole("button", { name: "Edit the prompt" }).click();
  expect(await refused(rig, ["ask", "Hello"])).toContain(`pid ${site.server.pid}`);

  const tabs = page.getByRole("navigation", { name: "Open tasks" });
  await tabs.getByRole("link", { name: "MARK-first" }).click();
  await page.reload();
  await first.getByText(/^ec/).waitFor();
  rig.model.release("first");
  await turnsEnded(page);
  expect(await first.getByText(/^ec/).allTextContents()).toEqual(["echo mark-first pause:first"]);

  await rig.model.waitFor("HOLD:never");
  await tabs.getByRole("link", { name: "second" }).click();
  await second.waitFor();
  expect(await page.getByRole("textbox", { name: "Prompt" }).inputValue()).toBe("third");
  await page.locator("textarea:focus").press("Escape");
  await second.getByText("Stopped").waitFor();
  expect(rig.model.turns().map(({ prompt }) => prompt)).toEqual(["MARK-first PAUSE:first", "second HOLD:never"]);
  expect(backEnds()).toEqual(engine);

  const cut = await send(page, "cut PAUSE:cut");
  await cut.getByText(/^ec/).waitFor();
  await page.route("**/api/events", (route) => route.abort());
  await page.evaluate(() => window.stop());
  await page.getByText("The connection to Relay is lost").waitFor();
  rig.model.release("cut");
  await eventually(async () => (await ok(rig, ["history"])).includes("echo cut pause:cut"));
  await page.unrouteAll();
  await turnsEnded(page);
  expect(await cut.getByText(/^ec/).allTextContents()).toEqual(["echo cut pause:cut"]);

  const doomed = await send(page, "MARK-doomed PAUSE:doomed");
  await doomed.getByText(/^ec/).waitFor();
  // The launcher may be gone with its child before its own signal arrives.
  await rig.run(["sh", "-c", `kill -KILL ${engine.join(" ")}`]);
  await doomed.getByText("The turn failed").waitFor();
  expect(await ok(rig, ["history"])).toContain("failed");
  await (await send(page, "MARK-web")).getByText("echo mark-web").waitFor();
  await turnsEnded(page);

  const terminal = await launch(rig, codex);
  await page.getByText(`open in a terminal (pid ${terminal.pid})`).waitFor();
  await terminal.waitFor("echo mark-web");
  await terminal.submit("MARK-tui HOLD:tui");
  await page.getByText("Working outside this page").waitFor();
  rig.model.release("tui");
  await page.getByText("echo mark-tui").waitFor();
  await codex.quit(terminal);
  await terminal.exited;

  const ask = rig.run(["relay", "ask", "MARK-ask HOLD:ask"]);
  await page.getByText("You: MARK-ask").waitFor();
  const waiting = await send(page, "RECALL");
  await waiting.getByText("Queued behind 1 turn").waitFor();
  await (await send(page, "last")).getByText("Queued behind 2 turns").waitFor();
  rig.model.release("ask");
  await waiting.getByText(/recalled \[.*web tui ask\]/).waitFor();
  await page.getByText("echo last").waitFor();
  expect((await ask).exitCode).toBe(0);
  expect(site.errors).toEqual([]);
});

test("a long task is paged, searched, renamed and deleted at phone width, and its text stays text", async () => {
  await using rig = await Rig.create({ harnesses: ["codex"] });
  const prompts = Array.from({ length: 50 }, (_, index) => `prompt ${index}.`);
  seed(rig, ["<b>Title</b>", ...prompts, `a needle${"\nhay".repeat(30)}\nstraw`]);
  seed(rig, ["Another task"]);
  await using site = await Site.start(rig);
  const page = await site.open({ viewport: { width: 375, height: 700 } });
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));

  const hostile = `<img src="${site.origin}/raw" onerror="alert(1)">`;
  const text = `${hostile}\n\n![pixel](${site.origin}/pixel) [run](javascript:alert(1)) R&amp;D &lt;b&gt;\n\n\`\`\`js\nconst long = "${"x".repeat(99)}";\n\`\`\``;
  rig.model.script(({ prompt }) => (prompt === "Show me" ? { text } : undefined));
  const turn = await send(page, "Show me");
  await turn.getByText("const", { exact: true }).waitFor();
  await turnsEnded(page);
  expect(await turn.textContent()).toContain(hostile);
  expect(await turn.textContent()).toContain("R&D <b>");
  expect(await turn.getByRole("link").allTextContents()).toEqual([`${site.origin}/raw`, "[image: pixel]"]);
  expect(requested.filter((url) => /\/(raw|pixel)$/.test(url))).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  await expectAccessible(page);

  const nested = `${">".repeat(20_000)} deep`;
  rig.model.script(({ prompt }) => (prompt === "Nest it" ? { text: nested } : undefined));
  expect(await (await send(page, "Nest it")).getByText("> deep").textContent()).toBe(nested);
  await turnsEnded(page);

  const lines = Array.from({ length: 60 }, (_, index) => `Line${index}.`).join("\n\n");
  rig.model.script(({ prompt }) => (prompt === "Go on" ? { text: lines, pieces: 2, pause: "reader" } : undefined));
  const growing = await send(page, "Go on");
  await growing.getByText("Line29.").waitFor();
  await page.getByRole("log").evaluate((log) => {
    // As in Safari.
    log.style.overflowAnchor = "none";
    log.scrollTo({ top: -300 });
  });
  const heightOfLine = () => growing.getByText("Line10.").evaluate((line) => line.getBoundingClientRect().top);
  const before = await heightOfLine();
  rig.model.release("reader");
  await growing.getByText("Line59.").waitFor();
  expect(Math.abs((await heightOfLine()) - before)).toBeLessThan(10);
  await turnsEnded(page);

  await page.keyboard.press("Control+K");
  const menu = page.getByRole("dialog");
  await menu.locator("input:focus").fill("needle");
  await menu.getByRole("link", { name: "a needle" }).waitFor();
  expect(await menu.getByRole("link", { name: "Another task" }).count()).toBe(0);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "<b>Title</b>" }).waitFor();
  await page.getByRole("article").nth(19).waitFor();
  expect(await page.getByRole("article").count()).toBe(20);
  expect(await page.getByRole("log").textContent()).not.toContain("straw");
  await page.getByRole("button", { name: "Show all 134 characters" }).click();
  await page.getByRole("log").getByText("straw").waitFor();
  await eventually(async () => {
    await page.getByRole("log").evaluate((log) => log.scrollTo({ top: -log.scrollHeight }));
    return (await page.getByRole("article").count()) === 52;
  });

  const titles = async () => (await json<{ title: string }[]>(rig, ["list"])).map(({ title }) => title);
  await page.getByRole("button", { name: "Rename task" }).click();
  await page.getByRole("textbox", { name: "Title" }).fill("Renamed");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Renamed" }).waitFor();
  expect(await titles()).toContain("Renamed");
  await page.getByRole("button", { name: "Delete task" }).click();
  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await page.getByRole("heading", { name: "Another task" }).waitFor();
  expect(await titles()).toEqual(["Another task"]);
  expect(site.errors).toEqual([]);
});
