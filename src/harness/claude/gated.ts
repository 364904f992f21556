import { messageOf } from "../../system/errors.ts";
import type { Ending, HarnessEvent } from "../events.ts";
import type { HostOptions } from "../harness.ts";
import { Activity, type Status } from "./activity.ts";
import type { History } from "./history.ts";
import { type Gated, type Hello, Link, type LinkOwner, type Report } from "./link.ts";
import { refusalToOpen } from "./presence.ts";
import { entriesOf, failureOf, isUsers, modelOf, type Row, SYNTHETIC, textOf } from "./rows.ts";
import { directoryOf } from "./sessions.ts";

type RowReport = Extract<Report, { type: "row" }>;

export interface GatedOwner {
  emit(event: HarnessEvent): void;
  /** The mod has reported in. Returns false if that comes too late. */
  onMod(): boolean;
  onStatus(status: Status): void;
}

/** Follows a Claude Code that has loaded the mod, and keeps its gate. */
export class GatedFollower implements LinkOwner {
  readonly link: Link;
  /** Known once the mod has reported in. */
  session: string | undefined;
  private readonly activity: Activity;
  private escape = new AbortController();

  constructor(
    private readonly options: HostOptions,
    private readonly history: History,
    private readonly owner: GatedOwner,
  ) {
    this.link = new Link(options.scope, this);
    this.activity = new Activity(options.scope, (event) => owner.emit(event));
  }

  isRunning(turn: string): boolean {
    return this.activity.turn?.id === turn;
  }

  /** Gives the reason if Claude Code does not take the prompt. */
  async submit(text: string, signal = this.escape.signal): Promise<string | undefined> {
    // A mod's own prompts pass none of its hooks.
    const refusal = await this.onGate({ prompt: { text } }, signal);
    if (refusal) throw signal.reason ?? new Error(refusal);
    const dropped = await this.link.order({ type: "submit", text });
    return typeof dropped === "string" ? dropped : undefined;
  }

  async interrupt(): Promise<void> {
    const { turn, loop } = this.activity;
    if (!turn || !loop || turn.wasStopped) return;
    turn.wasStopped = true;
    await this.link.order({ type: "abort", loop }).catch((error) => {
      turn.wasStopped = false;
      // It may just have ended by itself.
      if (this.activity.loop === loop) throw error;
    });
  }

  /**
   * The first to report in is the hosted process, since only that can start background copies, and they have sessions
   * of their own. It reports again when it restarts in place, as for `/tui`.
   */
  onHello({ session, last }: Hello): boolean {
    if (this.session ? session !== this.session : !this.owner.onMod()) return false;
    if (this.session) this.activity.reset();
    else this.open(session, last);
    return true;
  }

  onResume(session: string): string | undefined {
    return session === this.session ? undefined : refusalToOpen(session)?.message;
  }

  async onGate({ prompt }: Gated, signal: AbortSignal): Promise<string | undefined> {
    const { session, link, activity } = this;
    if (!session || (!prompt && activity.isAdmitted)) return undefined;
    let hasWaited = false;
    try {
      await this.options.listener.gate({
        session,
        signal: AbortSignal.any([signal, this.escape.signal]),
        onWait: (text) => {
          hasWaited = true;
          link.tell({ type: "status", text });
        },
        deliver: async (handoff) => void (await link.order({ type: "deliver", ...handoff })),
      });
      activity.admit(prompt && { role: "user", ...prompt });
      return undefined;
    } catch (error) {
      return error instanceof DOMException && error.name === "AbortError" ? "Cancelled." : messageOf(error);
    } finally {
      if (hasWaited) link.tell({ type: "status" });
    }
  }

  async onReport(report: Report): Promise<void> {
    const { session, activity } = this;
    if (!session) return;
    switch (report.type) {
      case "state":
        this.owner.onStatus(report);
        return activity.follow(report);
      case "row":
        return this.addRow(session, report);
      case "retrying":
        return activity.setRetrying(report.isRetrying);
      case "loop-started":
        return activity.startLoop(session, report.id, report.isAgent);
      case "loop-ended":
        return activity.endLoop(report.id, report.isAgent ? undefined : await this.endingOf(report.reason));
      case "stop":
        // Escape does not reach the hook in which a `!command` waits.
        this.escape.abort();
        this.escape = new AbortController();
        return;
      case "load":
        return this.load(report);
    }
  }

  private load({ how, session, last }: Extract<Report, { type: "load" }>): void {
    if (how === "rewound") {
      this.history.rewindTo(last);
      return this.owner.emit({ type: "rewound", session });
    }
    this.open(session, last);
    if (how === "cleared") this.owner.emit({ type: "session-cleared" });
  }

  private open(session: string, last: string | undefined): void {
    this.session = session;
    this.history.open(session);
    const directory = directoryOf(session);
    if (!last && !directory) return;
    if (last && !directory) this.history.copyUpTo(last);
    this.owner.emit({ type: "session-opened", session, directory: directory ?? this.options.directory });
  }

  private addRow(session: string, report: RowReport): void {
    const { uuid, door, origin, content } = report;
    const row = rowOf(report);
    const entries = entriesOf(row);
    if (report.isAgent) return this.activity.addDelegated(uuid, entries);
    if (door === "delivery") return this.activity.steer(uuid, textOf(content), isUsers(origin));
    if (entries.length > 0 || origin.model === SYNTHETIC) this.history.expect(uuid);
    for (const entry of entries) this.activity.add(session, uuid, entry);
    const { turn } = this.activity;
    if (turn) turn.model = modelOf(row) ?? turn.model;
  }

  private async endingOf(reason: string): Promise<Ending> {
    if (reason === "answer") return { outcome: "answered" };
    if (reason === "aborted") return { outcome: "interrupted" };
    // The kind of error, and when a limit resets, stand only in the transcript.
    const row = await this.history.flushed();
    return (row && failureOf(row)) ?? { outcome: "failed" };
  }
}

/** The row as the transcript will have it, as far as that decides its meaning. */
function rowOf({ uuid, door, origin, role, isMeta, content }: RowReport): Row {
  const row = { uuid, type: role, isMeta, message: { model: origin.model, content } };
  if (door === "prompt") return { ...row, origin, turnPosition: {} };
  return door === "command" && isUsers(origin) ? { ...row, origin } : { ...row, rowSource: "local" };
}
