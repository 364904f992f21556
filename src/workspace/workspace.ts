import type { HarnessEvent, State } from "../harness/events.ts";
import type { GatedPrompt, GatewayCommand } from "../harness/harness.ts";
import { labelOf } from "../harness/registry.ts";
import { SessionUnavailable } from "../harness/unavailable.ts";
import { findSession, retireSession } from "../task/sessions.ts";
import { explain, type Store } from "../task/store.ts";
import type { Task } from "../task/tasks.ts";
import { describeChord, parseChord } from "../terminal/chord.ts";
import { Display } from "../terminal/display.ts";
import type { Input } from "../terminal/input.ts";
import { type Chord, isPress } from "../terminal/keys.ts";
import { SwitchKey } from "../terminal/switch-key.ts";
import { Announcer } from "./announcer.ts";
import { Gate } from "./gate.ts";
import { openInbox } from "./inbox.ts";
import { watchForSuspend } from "./job-control.ts";
import { KeepWarm } from "./keep-warm.ts";
import { CONTINUE_PROMPT, Limits, type OnLimit } from "./limits.ts";
import { KEPT_BACK } from "./notices.ts";
import { Ring } from "./ring.ts";
import type { Seat, SeatOwner } from "./seat.ts";

export interface WorkspaceOptions {
  store: Store;
  task: Task;
  /** The harness to show first, and arguments for this launch of it. */
  first: { harness: string; args: string[] };
  members: string[];
  switchKey: Chord | undefined;
  keepWarmMs: number;
  onLimit: OnLimit;
  gateway: GatewayCommand | undefined;
  defaultArgs(harness: string): string[];
}

const RECOVERY_KEY = parseChord("f6");
const CTRL_C = parseChord("ctrl+c");
const CTRL_Z = parseChord("ctrl+z");

/** The interactive host: decides which harness is on screen, and what happens when one asks, finishes or fails. */
export class Workspace implements SeatOwner {
  private task: Task;
  private shown: Seat;
  /** Where the user goes back to if the shown harness does not start. */
  private previous: string | undefined;
  /** The harness that has just failed to start. The next switch goes on from there, or it would block the ring. */
  private failed: string | undefined;
  /** A switch that waits for a gateless harness to finish its turn. */
  private postponed: (() => void) | undefined;
  private readonly ending = Promise.withResolvers<void>();
  private readonly display = new Display((input) => this.onInput(input));
  private readonly store: Store;
  private readonly keyName: string;
  private readonly switchKey: SwitchKey;
  private readonly ring: Ring;
  private readonly gate: Gate;
  private readonly announcer: Announcer;
  private readonly keepWarm: KeepWarm;
  private readonly limits: Limits;

  constructor(options: WorkspaceOptions) {
    const { store, task, first, switchKey = RECOVERY_KEY } = options;
    const notice = (text: string): void => this.onNotice(text);
    this.store = store;
    this.task = task;
    this.keyName = describeChord(switchKey);
    this.switchKey = new SwitchKey([switchKey, RECOVERY_KEY], () => this.next());
    this.ring = new Ring({
      ...options,
      display: this.display,
      owner: this,
      onStopped: (seat) => {
        this.gate.leave(seat);
        this.limits.forgetRetry(seat.name);
      },
    });
    this.gate = new Gate(this.ring, notice);
    this.announcer = new Announcer(store, this.ring, (seat) => seat === this.shown);
    this.keepWarm = new KeepWarm(
      options.keepWarmMs,
      (seat) => seat === this.shown || seat.typing.isHolding || seat.hasLentTerminal || this.gate.isBusy(seat),
      (seat) => this.ring.stop(seat),
    );
    this.limits = new Limits({
      onLimit: options.onLimit,
      keyName: this.keyName,
      after: (harness) => this.ring.after(harness),
      notice,
      isPromptWaiting: () => this.gate.isWanted,
      continueIn: (harness, news) => this.leave(() => this.continueIn(harness, news)),
    });

    const [next] = this.ring.after(first.harness);
    this.shown = this.ring.start(first.harness, task, first.args);
    this.present(this.shown, next && `${this.keyName} switches to ${labelOf(next)}, and the conversation follows.`);
  }

  /** Runs until the user quits a harness, the last one fails, or `signal` aborts. */
  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", () => this.ending.resolve());
    process.on("exit", () => this.display.release());
    // Bun would print these on a screen that is about to go, and exit in the middle of every turn.
    const surprises = new Set<string>();
    const survive = (error: unknown): void => {
      const problem = explain(error);
      // Once only, since showing a notice may be what sets it off.
      if (!surprises.has(problem)) this.onNotice(problem);
      surprises.add(problem);
    };
    process.on("unhandledRejection", survive).on("uncaughtException", survive);
    using _ = openInbox(this.ring, this.gate);
    try {
      await this.ending.promise;
    } finally {
      this.display.blank();
      await this.ring.stopAll();
      await this.display.close();
    }
  }

  onEvent(seat: Seat, event: HarnessEvent): void {
    if (event.type === "state") this.onState(seat, event.state);
    if (event.type === "gateless") this.onGateless(seat, event.reason);
    this.limits.follow(seat.name, event);
  }

  onTask(seat: Seat, task: Task): void {
    if (seat !== this.shown) return;
    this.task = task;
    this.announcer.announce(seat);
  }

  onNotice(text: string): void {
    this.shown.notice(text);
  }

  onEnd(seat: Seat, error?: unknown): void {
    const wasDeleted = this.retireDeletedSession(seat, error);
    if (wasDeleted && seat === this.shown) {
      this.present(
        this.ring.restart(seat, this.task),
        `The task's ${seat.label} session is gone, so this is a new one.`,
      );
      return;
    }
    this.ring.stop(seat, !error);
    if (seat !== this.shown) {
      if (!wasDeleted) this.onNotice(error ? explain(error) : `${seat.label} has exited.`);
      return;
    }
    if (!error) return this.ending.resolve();
    const refuge =
      (!seat.isReady && this.previous) || this.ring.after(seat.name).find((name) => this.ring.seatOf(name));
    if (!refuge) return this.ending.reject(error);
    const { typing } = this.switchTo(refuge, explain(error));
    this.previous = undefined;
    if (seat.isReady) return;
    this.failed = seat.name;
    typing.salvage(seat.typing);
  }

  async onPrompt(seat: Seat, prompt: GatedPrompt, signal: AbortSignal): Promise<void> {
    // A gateless harness passes the gate before its TUI starts, so only Relay can show that it waits.
    const onWait = (line: string): void => {
      if (seat.isGateless && seat === this.shown) this.display.showProgress(`${line}…`);
      prompt.onWait?.(line);
    };
    await this.gate.pass(seat, { ...prompt, onWait }, signal).finally(() => this.keepWarm.touch(seat));
    this.announcer.forget(seat);
    if (seat === this.shown) this.task = seat.follower.task ?? this.task;
  }

  private onInput(input: Input): void {
    if (this.switchKey.take(input)) return;
    const seat = this.shown;
    if (!seat.typing.phase && isPress(input.key, CTRL_C)) return this.cancelStart(seat);
    if (isPress(input.key, CTRL_Z)) {
      if (!seat.isReady) return this.suspend();
      const { hasLentTerminal } = seat;
      watchForSuspend(seat.pty, () => {
        // It has let go of the terminal for the shell, and not for an editor.
        seat.hasLentTerminal = hasLentTerminal;
        this.suspend();
      });
    }
    seat.typing.send(input);
  }

  private suspend(): void {
    this.shown.hide();
    this.display.suspend();
    this.shown.show();
  }

  private onState(seat: Seat, state: State): void {
    const wasBusy = this.gate.isBusy(seat);
    this.gate.onState(seat, state);
    this.keepWarm.touch(seat);
    if (seat === this.shown) {
      if (state === "idle") this.postponed?.();
    } else if (state === "needs-user" && seat.state !== state) {
      this.onNotice(`${seat.label} needs an approval or an answer. ${this.keyName} takes you round to it.`);
    } else if (state === "idle" && wasBusy && !this.gate.isBusy(this.shown) && !this.limits.hasMet(seat.name)) {
      this.announcer.announce(this.shown, `${seat.label} has finished.`);
    }
  }

  private onGateless(seat: Seat, reason: string): void {
    const missedHandoff = seat === this.shown && !seat.options.gateless && this.isOutdated(seat);
    if (missedHandoff) this.present(this.ring.restart(seat, this.task));
    else seat.notice(reason);
  }

  private next(): void {
    const others = this.ring.after(this.shown.name);
    const next = (this.failed && others[others.indexOf(this.failed) + 1]) || others[0];
    if (next) this.leave(() => this.switchTo(next));
    else this.onNotice("There is no other harness to switch to. `relay doctor` says how to add one.");
  }

  /** Nothing can hold a gateless harness's prompts or follow its turn, so it is left only when idle. */
  private leave(go: () => void): void {
    if (!this.shown.isGateless || this.shown.state === "idle") return go();
    this.postponed = go;
    this.onNotice("Switching when this turn ends.");
  }

  private switchTo(name: string, news?: string): Seat {
    const warm = this.ring.seatOf(name);
    const seat = warm && this.isOutdated(warm) ? this.ring.restart(warm, this.task) : warm;
    if (this.shown.isReady && this.shown.name !== name) this.previous = this.shown.name;
    const isKeptBack = seat?.hasLentTerminal && seat.follower.task?.id !== this.task.id;
    this.present(seat ?? this.ring.start(name, this.task), news ?? (isKeptBack ? KEPT_BACK : undefined));
    return this.shown;
  }

  private present(seat: Seat, news?: string): void {
    const source = this.shown;
    this.shown = seat;
    this.postponed = undefined;
    this.failed = undefined;
    seat.show();
    if (source !== seat && !source.isStopped) source.hide();
    this.keepWarm.touch(source);
    this.announcer.announce(seat, news);
  }

  /** Whether a warm harness can catch up with the task only by starting again. */
  private isOutdated(seat: Seat): boolean {
    if (this.gate.isBusy(seat)) return false;
    if (seat.follower.task?.id !== this.task.id) return !seat.hasLentTerminal;
    return seat.isGateless && Boolean(this.gate.rivalOf(seat) ?? this.announcer.backlogOf(seat));
  }

  /** A session that the user named in the harness's arguments is not the task's, and its absence is an error. */
  private retireDeletedSession({ name }: Seat, error: unknown): boolean {
    const isMissing = error instanceof SessionUnavailable && error.reason === "missing";
    const session = isMissing ? findSession(this.store, name, error.session) : null;
    if (session) retireSession(this.store, session.task, name);
    return session !== null;
  }

  private cancelStart(seat: Seat): void {
    if (!this.previous || this.previous === seat.name) return this.ending.resolve();
    this.ring.stop(seat);
    this.switchTo(this.previous);
  }

  private continueIn(name: string, news: string): void {
    this.switchTo(name, news)
      .ready.then((tui) => tui.submit(CONTINUE_PROMPT))
      .catch((error) => this.onNotice(explain(error)));
  }
}
