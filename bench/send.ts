import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { transcriptOf } from "../test/drivers/claude.ts";
import { claude, codex, drivers } from "../test/drivers/index.ts";
import { eventually, Rig } from "../test/rig/index.ts";
import { launch, say, sessionId } from "../test/workspace/journey.ts";
import { compare, heading, median, report, timed } from "./report.ts";

const ROUNDS = 5;
const MEGABYTE = 2 ** 20;
const SIZES = [0, 1024];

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

export async function largeHistory(): Promise<void> {
  heading("Sending, by size of history");
  await largeClaude();
  for (const megabytes of SIZES) await largeCodex(megabytes);
}

/** An open Claude Code that Relay does not host, since there Relay itself reads the history for the reply. */
async function largeClaude(): Promise<void> {
  await using rig = await Rig.create();
  const session = await claude.runOutside(rig, "hello");
  await rig.terminal(["claude", "--resume", session]).waitFor(claude.isShown);
  const padding = `${JSON.stringify({ type: "padding", text: "x".repeat(MEGABYTE) })}\n`;
  for (const megabytes of SIZES) {
    for (let written = 0; written < megabytes; written++) appendFileSync(transcriptOf(rig, session), padding);
    await measure(`Open Claude Code, ${megabytes} MB`, () => send(rig, ["--to", `claude:${session}`, "--open"]));
  }
}

/** Codex itself loads all since the last compaction, which any history of this size has had. */
async function largeCodex(megabytes: number): Promise<void> {
  await using rig = await Rig.create();
  const session = await codex.runOutside(rig, "hello");
  const to = ["--to", `codex:${session}`];
  const bare = () => timed(() => codex.runOutside(rig, "hello", { session }));
  await padRollout(rig, megabytes);
  await rig.run(["codex", "exec", "-c", "model_auto_compact_token_limit=1", "resume", session, "compact first"]);
  await measure(`Closed Codex, ${megabytes} MB`, () => send(rig, to), bare);
  await measure(`Fork of Codex, ${megabytes} MB`, () => send(rig, [...to, "--fork"]), bare);

  rig.spawn(["codex", "app-server", "--listen", "unix://"]);
  await eventually(() => existsSync(join(rig.home, ".codex/app-server-control/app-server-control.sock")));
  await rig.terminal(["codex", "--remote", "unix://", "resume", session]).waitFor("echo hello");
  await measure(`Open Codex, ${megabytes} MB`, () => send(rig, [...to, "--open"]));
}

async function padRollout(rig: Rig, megabytes: number): Promise<void> {
  const [path = ""] = new Bun.Glob("**/*.jsonl").scanSync({ cwd: join(rig.home, ".codex/sessions"), absolute: true });
  const first = (await Bun.file(path).text()).trim().split("\n").length;
  const payload = { type: "warning", message: "x".repeat(MEGABYTE) };
  for (let ordinal = first; ordinal < first + megabytes; ordinal++) {
    appendFileSync(path, `${JSON.stringify({ timestamp: new Date(), ordinal, type: "event_msg", payload })}\n`);
  }
}

async function measure(what: string, run: () => ReturnType<typeof send>, bare?: () => Promise<number>): Promise<void> {
  const peaks: number[] = [];
  const relay = async () => {
    const { ms, bytes } = await run();
    peaks.push(bytes / MEGABYTE);
    return ms;
  };
  report(what, await compare(ROUNDS, { relay, bare }));
  report("Its peak memory", { relay: median(peaks) }, "MB");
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
