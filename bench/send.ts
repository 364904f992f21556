import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { transcriptOf } from "../test/drivers/claude.ts";
import { claude, drivers } from "../test/drivers/index.ts";
import { Rig } from "../test/rig/index.ts";
import { launch, say, sessionId } from "../test/workspace/journey.ts";
import { compare, heading, median, report, timed } from "./report.ts";

const ROUNDS = 5;
const MEGABYTE = 2 ** 20;

/** The whole `relay send` command in each mode. The scripted model answers at once, so all of it is overhead. */
export async function sends(): Promise<void> {
  heading("Sending");
  for (const driver of drivers) {
    await using rig = await Rig.create();
    const session = await driver.runOutside(rig, "hello");
    const closed = `${driver.name}:${session}`;
    const bare = () => timed(() => driver.runOutside(rig, "hello", { session }));
    const timing = (to: string, mode: string[], exitCode?: number) => async () =>
      (await send(rig, ["--to", to, ...mode], exitCode)).ms;
    report(`Closed ${driver.label}`, await compare(ROUNDS, { relay: timing(closed, []), bare }));
    report(`Fork of ${driver.label}`, await compare(ROUNDS, { relay: timing(closed, ["--fork"]), bare }));
    report(`Refusal, ${driver.label} not open`, await compare(ROUNDS, { relay: timing(closed, ["--open"], 3) }));

    await say(rig, await launch(rig, driver), "hosted");
    const hosted = `${driver.name}:${sessionId(rig, driver)}`;
    report(`Hosted ${driver.label}`, await compare(ROUNDS, { relay: timing(hosted, ["--open"]) }));
    report(`Refusal, ${driver.label} busy`, await compare(ROUNDS, { relay: timing(hosted, [], 3) }));
  }
}

/** An open Claude Code that Relay does not host, since there Relay itself reads the history for the reply. */
export async function largeHistory(): Promise<void> {
  heading("Sending, by size of history");
  await using rig = await Rig.create();
  const session = await claude.runOutside(rig, "hello");
  await rig.terminal(["claude", "--resume", session]).waitFor(claude.isShown);
  const padding = `${JSON.stringify({ type: "padding", text: "x".repeat(MEGABYTE) })}\n`;
  for (const megabytes of [0, 1024]) {
    for (let written = 0; written < megabytes; written++) appendFileSync(transcriptOf(rig, session), padding);
    const runs = [];
    for (let round = 0; round < ROUNDS; round++) runs.push(await send(rig, ["--to", `claude:${session}`, "--open"]));
    report(`Open, ${megabytes} MB`, { relay: median(runs.map(({ ms }) => ms)) });
    report(`Peak memory, ${megabytes} MB`, { relay: median(runs.map(({ bytes }) => bytes)) / MEGABYTE }, "MB");
  }
}

async function send(rig: Rig, args: string[], exitCode = 0): Promise<{ ms: number; bytes: number }> {
  const start = performance.now();
  const command = [join(rig.bin, "relay"), "send", ...args, `message ${start}`];
  const child = Bun.spawn(command, { cwd: rig.project, env: rig.env, stdout: "ignore", stderr: "pipe" });
  // The kernel's own figure for a child is never below the size of the process that it was forked from.
  let bytes = Number.NaN;
  using _ = setInterval(async () => {
    const status = await Bun.file(`/proc/${child.pid}/status`)
      .text()
      .catch(() => "");
    bytes = Number(/^VmHWM:\s+(\d+)/m.exec(status)?.[1]) * 1024 || bytes;
  }, 10);
  if ((await child.exited) !== exitCode) throw new Error(await child.stderr.text());
  return { ms: performance.now() - start, bytes };
}
