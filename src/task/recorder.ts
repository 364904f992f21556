import type { TurnEvent } from "../harness/events.ts";
import { findSession, type Session, setUnsettled } from "./sessions.ts";
import { explain, type Store, transact } from "./store.ts";
import { taskById } from "./tasks.ts";
import { stepOf } from "./trail.ts";
import { addMessage, addStep, endTurn, findTurn, startTurn } from "./turns.ts";

/** Writes one running harness's turns to the store as they happen. */
export class Recorder {
  /** Events that the store has not taken yet, as on a full disk. */
  private readonly unwritten: TurnEvent[] = [];
  /** The session of each running turn. */
  private readonly running = new Map<string, string>();
  /** Sessions to mark as settled at an orderly stop. */
  private readonly prompted = new Map<string, Session>();

  constructor(
    private readonly store: Store,
    private readonly harness: string,
    private readonly onProblem: (problem: string) => void,
  ) {}

  isRunning(session: string): boolean {
    return this.running.values().some((other) => other === session);
  }

  /** From here on, a crash would leave it open what the session has saved. */
  expectTurn(session: Session): void {
    setUnsettled(this.store, session.id, true);
    this.prompted.set(session.nativeId, session);
  }

  record(event: TurnEvent): void {
    const wasBehind = this.unwritten.length > 0;
    this.unwritten.push(event);
    try {
      this.flush();
    } catch (error) {
      if (!wasBehind) this.onProblem(`${explain(error)} This turn is kept in memory meanwhile.`);
    }
  }

  /** Throws while the store refuses writes. */
  flush(): void {
    for (let event = this.unwritten[0]; event; event = this.unwritten[0]) {
      const next = event;
      transact(this.store, () => this.write(next));
      this.unwritten.shift();
    }
  }

  /** For when the harness has gone idle, or gone, without saying how its turns ended. */
  endRunningTurns(): void {
    const running = new Map(this.running);
    for (const { type, turn, session } of this.unwritten) {
      if (type === "turn-ended") running.delete(turn);
      else if (type === "message") running.set(turn, session);
    }
    for (const [turn, session] of running) {
      this.prompted.delete(session);
      this.record({ type: "turn-ended", session, turn, outcome: "interrupted" });
    }
  }

  /** After an orderly stop, the store and the sessions agree. */
  settle(): void {
    this.flush();
    for (const { id } of this.prompted.values()) setUnsettled(this.store, id, false);
  }

  private write(event: TurnEvent): void {
    const { store } = this;
    const session = findSession(store, this.harness, event.session);
    if (!session) return;
    const known = findTurn(store, session, event.turn)?.id;
    if (event.type === "turn-ended") {
      if (known) endTurn(store, known, event.outcome);
      this.running.delete(event.turn);
      return;
    }
    // An agent can begin a turn by itself, as when its background work reports back.
    if (!known) this.running.set(event.turn, event.session);
    const now = Date.now();
    const turn = known ?? startTurn(store, session, event.turn, now);
    if (event.type === "message") addMessage(store, turn, event.message, now);
    else addStep(store, turn, stepOf(event.call, taskById(store, session.task).directory));
  }
}
