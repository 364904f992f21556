import { expect, test } from "bun:test";
import { existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dataPath, writePrivateFile } from "../../src/system/paths.ts";
import { identify, isAlive, ownId } from "../../src/system/process-id.ts";
import { sweep } from "../../src/system/sweep.ts";

async function start(script: string) {
  const child = Bun.spawn(["sh", "-c", `${script}; echo; read -r _`], { stdin: "pipe", detached: true });
  await child.stdout.getReader().read();
  return { child, id: identify(child.pid) };
}

function record(name: string, owner: unknown, children: unknown[]): string {
  const folder = mkdtempSync(join(tmpdir(), "relay-"));
  writePrivateFile(dataPath("runs", `${name}.json`), JSON.stringify({ owner, folder, children }));
  return folder;
}

test("ends a dead Relay's children, by force if need be, and spares a live one's and a reused pid", async () => {
  const [stubborn, reused, owned] = await Promise.all([start("trap '' TERM"), start(":"), start(":")]);
  const dead = record("dead", { ...ownId(), started: "earlier" }, [stubborn.id, { ...reused.id, started: "earlier" }]);
  const live = record("live", ownId(), [owned.id]);

  await sweep();
  await stubborn.child.exited;
  expect(stubborn.child.signalCode).toBe("SIGKILL");
  expect([isAlive(reused.id), isAlive(owned.id)]).toEqual([true, true]);
  expect([existsSync(dead), existsSync(live)]).toEqual([false, true]);
  for (const { child } of [reused, owned]) child.kill();
});
