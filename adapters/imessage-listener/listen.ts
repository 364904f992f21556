import { setTimeout } from "node:timers/promises";
import { lastMessageId, type Message, openChatDb, selectMessages, TIME } from "../shared/chat-db.ts";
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

/** Takes incoming texts in order until it is disposed of. Those behind a running turn wait in chat.db. */
export class Listener implements AsyncDisposable {
  /** Why the last round failed. The next one tries again. */
  problem: string | undefined;
  private readonly stopped = new AbortController();
  private since = Date.now() - HISTORY_MS;
  private readonly ended: Promise<void>;
  private seenId = state.cursor;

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
    const { messages, lastId } = this.readRested();
    for (const message of messages) {
      signal.throwIfAborted();
      const { id, chat, time } = message;
      if (chat === null && Math.abs(Date.now() - time) < JOIN_MS) return;
      // A message that is joined to two chats is listed twice.
      if (id <= state.cursor) continue;
      const reason = reasonToIgnore(message, this.setup.senders);
      if (reason) note(id, `ignored: ${reason}`, { cursor: id });
      else if (chat) await answer({ ...message, chat }, this.setup, signal);
    }
    // The cursor moves back only when Messages has deleted its newest rows, or has rebuilt its database.
    if (lastId < state.cursor) this.since = Date.now() - HISTORY_MS;
    if (lastId !== state.cursor) save({ cursor: lastId });
  }

  /** What has come in since the cursor and was already there in the last round. */
  private readRested(): { messages: Message[]; lastId: number } {
    using db = openChatDb();
    const newestId = lastMessageId(db);
    const lastId = Math.min(this.seenId, newestId);
    this.seenId = newestId;
    const clauses = `m.ROWID > ? AND m.ROWID <= ? AND NOT m.is_from_me AND ${TIME} >= ? ORDER BY m.ROWID`;
    return { messages: selectMessages(db, clauses, state.cursor, lastId, this.since), lastId };
  }
}
