import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, rmSync, statSync } from "node:fs";
import { basename } from "node:path";
import * as z from "zod/mini";
import { dataPath, writePrivateFile } from "../../system/paths.ts";
import { isAlive, ownId } from "../../system/process-id.ts";
import type { SessionSummary } from "../harness.ts";
import { SessionUnavailable } from "../unavailable.ts";

// OpenCode keeps no lock or registry, and lets any number of processes write to one session. The evidence that is
// left is a process started on a session, and the claims that Relay keeps for the sessions that it has open.

const claimRecord = z.object({
  owner: z.object({ pid: z.int(), started: z.string() }),
  /** Tells the server from the user's own, whatever launcher stands between it and Relay. */
  port: z.int(),
  sessions: z.array(z.string()),
});

/** Tells each session's presence, as of this call. */
export function surveyPresence(database: string): (session: string) => SessionSummary["presence"] {
  const processes = openCodeProcesses();
  const relays = claims();
  const open = new Set([...processes.map(({ session }) => session), ...relays.flatMap(({ sessions }) => sessions)]);
  // An attached TUI holds nothing itself, and its server is in the list too.
  const isAccountedFor = (argv: string[]) =>
    argv[1] === "attach" || relays.some(({ port }) => argv[1] === "serve" && argv.includes(String(port)));
  const hasStrangers = processes.some(({ pid, argv }) => !isAccountedFor(argv) && mayUse(pid, database));
  return (session) => (open.has(session) ? "open" : hasStrangers ? "unknown" : "closed");
}

/** Throws if the session is provably open elsewhere. */
export function refuseIfOpen(session: string): void {
  const relay = claims().find(({ sessions, owner }) => sessions.includes(session) && owner.pid !== process.pid);
  if (relay) throw SessionUnavailable.open("OpenCode", session, `another Relay (pid ${relay.owner.pid})`);
  const other = openCodeProcesses().find((each) => each.session === session);
  if (other) throw SessionUnavailable.open("OpenCode", session, `another OpenCode (pid ${other.pid})`);
}

/** Tells other Relays about one of this Relay's servers, and the only sessions that it has open. */
export class Claim {
  private readonly path = dataPath("opencode", `${crypto.randomUUID()}.json`);
  private current: string[] = [];
  private working: string[] = [];
  private saved = "";

  constructor(
    private readonly scope: AsyncDisposableStack,
    private readonly port: number,
  ) {
    scope.defer(() => rmSync(this.path, { force: true }));
    this.save();
  }

  take(session: string): void {
    refuseIfOpen(session);
    this.current = [session];
    this.save();
  }

  release(): void {
    this.current = [];
    this.save();
  }

  /** A turn runs on after the user has left its session for another. A fork's copy is never taken, nor covered. */
  cover(working: string[]): void {
    this.working = working.filter((session) => this.current.includes(session) || this.working.includes(session));
    this.save();
  }

  private save(): void {
    const sessions = [...new Set([...this.current, ...this.working])];
    const record = JSON.stringify({ owner: ownId(), port: this.port, sessions });
    if (record !== this.saved && !this.scope.disposed) writePrivateFile(this.path, record);
    this.saved = record;
  }
}

/** The claims of live Relays. Those that a crash left behind are removed. */
function claims(): z.infer<typeof claimRecord>[] {
  const folder = dataPath("opencode");
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return names.flatMap((name) => {
    const path = dataPath("opencode", name);
    const claim = attempt(() => claimRecord.parse(JSON.parse(readFileSync(path, "utf8"))));
    if (claim && isAlive(claim.owner)) return claim;
    rmSync(path, { force: true });
    return [];
  });
}

function openCodeProcesses(): (Command & { session: string | undefined })[] {
  return (process.platform === "linux" ? commandsFromProc() : commandsFromPs())
    .filter(({ argv }) => /^\.?opencode(\.exe)?$/.test(basename(argv[0] ?? "")))
    .map(({ pid, argv }) => ({ pid, argv, session: sessionIn(argv) }));
}

/** An OpenCode with another data folder has other sessions. Only Linux tells at little cost. */
function mayUse(pid: number, database: string): boolean {
  const folder = `/proc/${pid}/fd`;
  const path = realpathSync(database);
  return (
    attempt(() => readdirSync(folder))?.some((fd) => attempt(() => readlinkSync(`${folder}/${fd}`)) === path) ?? true
  );
}

function sessionIn(argv: string[]): string | undefined {
  if (argv.includes("--fork")) return undefined;
  return /\0(?:-s|--session)[\0=](\w+)/.exec(argv.join("\0"))?.[1];
}

interface Command {
  pid: number;
  argv: string[];
}

function commandsFromProc(): Command[] {
  return readdirSync("/proc").flatMap((name) => {
    const pid = Number(name);
    // A process may end between the listing and the reading.
    const isOwn = pid > 0 && attempt(() => statSync(`/proc/${pid}`).uid) === process.getuid?.();
    const line = isOwn && attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
    return line ? { pid, argv: line.split("\0") } : [];
  });
}

function commandsFromPs(): Command[] {
  const { stdout } = Bun.spawnSync(["/bin/ps", "-xww", "-o", "pid=,args="]);
  // `ps` joins the arguments with spaces, which the program's path may hold too.
  const lines = stdout.toString().matchAll(/^ *(\d+) +(\/(?:(?! [-/]).)*\/\.?opencode(?:\.exe)?(?!\S)|\S+)(.*)$/gm);
  return [...lines].map(([, pid, program = "", rest = ""]) => ({
    pid: Number(pid),
    argv: [program, ...rest.trim().split(" ")],
  }));
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
