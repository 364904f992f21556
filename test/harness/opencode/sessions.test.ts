import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { opencode } from "../../drivers/opencode.ts";
import { Rig } from "../../rig/index.ts";
import { Remote } from "./remote.ts";

test("opencode sessions are listed from its database, with what can be proven of their presence", async () => {
  await using rig = await Rig.create();
  const remote = new Remote(rig);
  expect(await remote.call("sessions")).toEqual([]);

  const here = await opencode.runOutside(rig, "here");
  const elsewhere = await opencode.runOutside(rig, "elsewhere", { cwd: rig.home });
  expect(await remote.call("sessions", rig.project)).toEqual([
    {
      id: here,
      title: "Scripted aside here",
      directory: rig.project,
      updatedAt: expect.any(Number),
      // Elsewhere, the OpenCode of a test that runs beside this one counts too.
      presence: process.platform === "linux" ? "closed" : expect.stringMatching(/closed|unknown/),
    },
  ]);

  const other = rig.spawn(["opencode", "run", "--session", here], { stdin: "HOLD:never" });
  await rig.model.waitFor("HOLD:never");
  expect(await remote.call("sessions")).toMatchObject([
    { id: here, presence: "open" },
    { id: elsewhere, presence: "unknown" },
  ]);
  const relay = rig.terminal(["relay", "opencode", "--", "--session", here]);
  await relay.waitFor((screen) => screen.replaceAll("\n", "").includes(`another OpenCode (pid ${other.pid})`));

  using database = new Database(join(rig.home, ".local/share/opencode/opencode.db"));
  database.run("PRAGMA busy_timeout = 10000; ALTER TABLE session RENAME COLUMN title TO name");
  await expect(remote.call("sessions")).rejects.toThrow(/no such column: title\. Its schema may be newer/);
});
