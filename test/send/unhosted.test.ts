import { expect, test } from "bun:test";
import { claude, codex, opencode } from "../drivers/index.ts";
import { Rig } from "../rig/index.ts";
import { gist, resultOf, send, start, wasAsked } from "./support.ts";

const resumes = [
  { driver: codex, argv: ["codex", "--no-daemon", "resume"] },
  { driver: claude, argv: ["claude", "--resume"] },
];

test.each(resumes)("$driver.label takes a message in a TUI that Relay does not host", async ({ driver, argv }) => {
  await using rig = await Rig.create();
  const session = await driver.runOutside(rig, "MARK-first");
  const terminal = rig.terminal([...argv, session]);
  await terminal.waitFor("echo mark-first");
  await terminal.waitFor(driver.isShown);
  await terminal.submit("MARK-second");
  await terminal.waitFor("echo mark-second");
  terminal.type("half a line");
  const to = ["--to", `${driver.name}:${session}`];

  expect(gist(await send(rig, [...to, "second writer"]))).toBe("3 target-busy not-delivered");
  expect((await send(rig, [...to, "--fork", "MARK-forked RECALL"])).reply).toBe("recalled [first second forked]");
  expect(await send(rig, [...to, "--open", "RECALL"])).toMatchObject({
    reply: "recalled [first second]",
    delivery: { status: "replied", persisted: true },
    receiver: "unverified",
  });
  await terminal.waitFor("half a line");
  expect(wasAsked(rig, "half a line")).toBe(false);
});

test("a timeout covers endless input, and a message that is not seen in the history may still be processed", async () => {
  await using rig = await Rig.create();
  const unfed = start(rig, ["--to", "codex:abc", "--timeout", "10"]);
  const session = await claude.runOutside(rig, "MARK-first");
  const terminal = rig.terminal(["claude", "--resume", session]);
  await terminal.waitFor(claude.isShown);
  await terminal.submit("HOLD:busy");
  await rig.model.waitFor("HOLD:busy");

  const result = await resultOf(start(rig, ["--to", `claude:${session}`, "--open", "--timeout", "10", "hi"]));
  expect(gist(result)).toBe("4 timeout unknown");
  expect(result.error?.message).toMatch(/reception not observed.*may still be processed/i);
  expect(gist(await resultOf(unfed))).toBe("4 timeout not-delivered");
});

test("while another OpenCode runs, a session's state is unknown", async () => {
  await using rig = await Rig.create();
  rig.spawn(["opencode", "run", "--title", "Held", "HOLD:busy"], { stdin: "" });
  await rig.model.waitFor("HOLD:busy");
  const to = ["--to", `${opencode.name}:ses_`];
  const result = await send(rig, [...to, "hi"]);
  expect(gist(result)).toBe("3 target-state-unknown not-delivered");
  expect(result.error?.message).toMatch(/--fork.*--open/);
  expect(gist(await send(rig, [...to, "--open", "hi"]))).toBe("3 target-state-unknown not-delivered not-hosted");
});
