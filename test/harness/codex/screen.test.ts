import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { READY, Rig } from "../../rig/index.ts";

test.each([
  ["full-screen", []],
  ["inline", ["--no-alt-screen"]],
])("%s, it repaints whole after quick switches, with a menu open", async (_, args) => {
  await using rig = await Rig.create({ harnesses: ["codex", "opencode"] });
  const terminal = rig.terminal(["relay", "codex", "--", ...args]);
  await terminal.waitFor(READY.codex);
  await terminal.submit("hello");
  await terminal.waitFor("Worked for");
  await terminal.submit("/permissions");
  await terminal.waitFor("Full Access");
  terminal.press("ctrl+q");
  await terminal.waitFor(READY.opencode);

  for (const switches of [1, 3, 9]) {
    terminal.press(...Array<string>(switches).fill("ctrl+q"));
    await terminal.waitFor(
      (screen) => screen.includes("echo hello") && screen.includes("Full Access") && !READY.opencode.test(screen),
    );
    terminal.press("ctrl+q");
    await terminal.waitFor((screen) => READY.opencode.test(screen) && !screen.includes("Full Access"));
  }
});

test("an image is mentioned in the handoff, and a side conversation is left out", async () => {
  await using rig = await Rig.create({ harnesses: ["codex", "opencode"] });
  const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  writeFileSync(join(rig.project, "shot.png"), Buffer.from(pixel, "base64"));
  const terminal = rig.terminal(["relay", "codex", "--", "look MARK-main", "--image", "shot.png"]);
  await terminal.waitFor("Worked for");
  await terminal.submit("/side MARK-aside");
  await terminal.waitFor("echo mark-aside");

  terminal.press("ctrl+q");
  await terminal.waitFor(READY.opencode);
  await terminal.submit("RECALL");
  await terminal.waitFor("recalled [main]");
  expect(rig.model.turns("opencode")[0]?.handoffs[0]).toMatch(/attach.*(shot\.png|image)/i);
});
