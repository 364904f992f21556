import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MOST_HOPS } from "../../src/send/log.ts";
import { claude, codex } from "../drivers/index.ts";
import { Rig } from "../rig/index.ts";
import { launch, say, sessionId } from "../workspace/journey.ts";
import { gist, send } from "./support.ts";

test("two agents that keep answering each other are stopped, with or without --from", async () => {
  await using rig = await Rig.create();
  claude.allowCommands(rig);
  const other = `codex:${await codex.runOutside(rig, "hello")}`;
  await say(rig, await launch(rig, claude), "own");
  const hosted = `claude:${sessionId(rig, claude)}`;
  const answer = `RUN:\`env -u CLAUDE_CODE_SESSION_ID relay send --json --to ${other} back >result.json\``;

  // Each lap is two hops. The hosted agent is known by its seat, and the other by its harness's variable.
  const env = { CODEX_THREAD_ID: other.slice("codex:".length) };
  for (let hops = 0; hops < MOST_HOPS; hops += 2) {
    expect((await send(rig, ["--to", hosted, "--open", answer], { env })).status).toBe("replied");
    expect(JSON.parse(readFileSync(join(rig.project, "result.json"), "utf8")).status).toBe("replied");
  }
  const stopped = "8 invalid-request not-delivered hop-limit";
  // A fork is not stopped, and does not begin the count again.
  expect((await send(rig, ["--to", other, "--fork", "aside"], { env })).status).toBe("replied");
  expect(gist(await send(rig, ["--to", hosted, "--open", "again"], { env }))).toBe(stopped);
  expect(gist(await send(rig, ["--to", hosted, "--open", "--from", other, "again"]))).toBe(stopped);
  expect((await send(rig, ["--to", hosted, "--open", "a person asks"])).status).toBe("replied");
});
