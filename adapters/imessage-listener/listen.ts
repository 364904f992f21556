import { setTimeout } from "node:timers/promises";
import { lastMessageId, type Message, openChatDb, selectMessages } from "../shared/chat-db.ts";
import { answer, reportCutOff } from "./answer.ts";
import { reasonToIgnore } from "./screen.ts";
import type { Setup } from "./setup.ts";
import { note, save, state } from "./state.ts";

/** File events on a write-ahead log get lost, so it polls. A row rests for one round, as Messages corrects new ones. */
const POLL_MS = 400;
/** How long a new row may take to be joined to its chat. */
const JOIN_MS = 10_000;
/** A text that was this old when listening began or resumed is history, however late iCloud delivers it. */
const HISTORY_MS = 10 * 60_000;
const BATCH = 500;

/** Takes incoming texts in order until it is disposed of. Those behind a running turn wait in chat.db. */
export class Listener implements AsyncDisposable {
  /** Why the last round failed. The next one tries again. */
  problem: string | undefined;
  private readonly stopped = new AbortController();
  private readonly since = Date.now() - HISTORY_MS;
  private readonly ended: Promise<void>;
  private restedId = 0;

  constructor(private readonly setup: Setup) {
    this.ended = this.run(this.stopped.signal);
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.stopped.abort();
    return this.ended;
  }

  private async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await reportCutOff(this.setup, signal);
        await this.takeNew(signal);
        this.problem = undefined;
      } catch (error) {
        if (signal.aborted) return;
        if (this.problem !== String(error)) console.error(error);
        this.problem = String(error);
      }
      await setTimeout(POLL_MS, undefined, { signal }).catch(() => {});
    }
  }

  private async takeNew(signal: AbortSignal): Promise<void> {
    for (const message of this.readRested()) {
      signal.throwIfAborted();
      const { id, chat, time } = message;
      if (chat === null && Math.abs(Date.now() - time) < JOIN_MS) return;
      // A message that is joined to two chats is listed twice.
      if (id <= state.cursor) continue;
      const reason = reasonToIgnore(message, this.setup.senders, this.since);
      if (reason || chat === null) note(id, `ignored: ${reason}`, { cursor: id });
      else await answer({ ...message, chat }, this.setup, signal);
    }
  }

  private readRested(): Message[] {
    using db = openChatDb();
    const range = [state.cursor, this.restedId];
    this.restedId = lastMessageId(db);
    // Ids start again when Messages rebuilds its database.
    if (this.restedId < state.cursor) save({ cursor: this.restedId });
    const clauses = `m.ROWID > ? AND m.ROWID <= ? AND NOT m.is_from_me ORDER BY m.ROWID LIMIT ${BATCH}`;
    return selectMessages(db, clauses, ...range);
  }
}
