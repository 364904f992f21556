import { statSync } from "node:fs";
import type { SessionTurn } from "../events.ts";
import { SessionUnavailable } from "../unavailable.ts";
import { type BranchOptions, findRow, walk } from "./branch.ts";
import { findTranscript, LABEL } from "./home.ts";
import { LineFile } from "./line-file.ts";
import { type Entry, entriesOf, type Row, textOf } from "./rows.ts";
import { TurnFold } from "./turn.ts";

/** Claude Code 2.1 writes its rows about 100 ms after it has shown them. */
const FLUSH_WAIT_MS = 2000;
const FLUSH_POLL_MS = 15;

/** Reads sessions from their transcripts, allowing for what a running Claude Code has not written there. */
export class History {
  private current: string | undefined;
  private path: string | undefined;
  /** The newest row that the session is known to have, and how long its file was before that. */
  private expected: { uuid: string; offset: number } | undefined;
  /** A rewind writes nothing until the next row. `leaf` is the last row that it kept. */
  private rewind: { leaf: string | undefined } | undefined;

  /** The session that this connection has open. It alone may be without a transcript. */
  open(session: string): void {
    this.current = session;
    this.path = this.expected = this.rewind = undefined;
  }

  /** The length of the open session's transcript. */
  get size(): number {
    const path = this.transcript;
    return (path && statSync(path, { throwIfNoEntry: false })?.size) || 0;
  }

  /** Claude Code is about to store this row of the open session. */
  expect(uuid: string, offset = this.size): void {
    this.expected = { uuid, offset };
    this.rewind = undefined;
  }

  rewindTo(leaf: string | undefined): void {
    this.rewind = { leaf };
  }

  /** The expected row as the transcript has it, once it does. */
  async flushed(): Promise<Row | undefined> {
    const { expected } = this;
    if (!expected) return undefined;
    const row = await this.waitFor((file) => findRow(file, expected.uuid, expected.offset));
    if (this.expected === expected) this.expected = undefined;
    return row;
  }

  /** Looks at the open session's transcript until `find` gives something, for as long as a flush can take. */
  async waitFor<T>(find: (file: LineFile) => T | undefined): Promise<T | undefined> {
    for (const deadline = Date.now() + FLUSH_WAIT_MS; Date.now() < deadline; await Bun.sleep(FLUSH_POLL_MS)) {
      if (this.size === 0 || !this.transcript) continue;
      using file = new LineFile(this.transcript);
      const found = find(file);
      if (found) return found;
    }
    return undefined;
  }

  /** `isRunning` says whether this connection is still running a turn. */
  async *turns(
    session: string,
    onDamage: (problem: string) => void,
    isRunning: (turn: string) => boolean,
  ): AsyncGenerator<SessionTurn> {
    for await (const turn of turnsOf(this.rows(session, onDamage))) {
      yield isRunning(turn.id) ? { ...turn, outcome: undefined } : turn;
    }
  }

  /** Looks back as far as the last compaction, as the model does. `notes` are the handoffs that the mod delivered. */
  async holds(session: string, tag: string, { notes }: { notes: boolean }): Promise<boolean> {
    for await (const { row, isLive } of this.rows(session)) {
      if (!isLive) continue;
      if (row.subtype === "compact_boundary") break;
      if (notes && row.pluginRow?.data.tag === tag) return true;
      if (row.queueTranscriptOnly && textOf(row.message?.content).includes(tag)) return true;
    }
    return false;
  }

  private get transcript(): string | undefined {
    this.path ??= this.current && findTranscript(this.current);
    return this.path;
  }

  private async *rows(session: string, onDamage?: BranchOptions["onDamage"]): ReturnType<typeof walk> {
    const isOpen = session === this.current;
    if (isOpen) await this.flushed();
    const rewind = isOpen ? this.rewind : undefined;
    const path = findTranscript(session);
    if (!path && !isOpen) throw SessionUnavailable.missing(LABEL, session);
    if (path && (!rewind || rewind.leaf)) yield* walk(path, { leaf: rewind?.leaf, onDamage });
  }
}

async function* turnsOf(rows: ReturnType<typeof walk>): AsyncGenerator<SessionTurn> {
  // Newest first, like the rows.
  let entries: Entry[] = [];
  let start: Row | undefined;
  let strays: { messageId: string | undefined; entries: Entry[] }[] = [];

  for await (const { row, isLive } of rows) {
    const own = entriesOf(row).reverse();
    const isStart = own.some(({ kind }) => kind === "start");
    if (!isLive) {
      // Parallel tool calls fork the chain, which then goes on from only one of their results.
      if (isStart) strays = [];
      else if (own.length > 0) strays.push({ messageId: row.message?.id, entries: own });
      continue;
    }
    if (own.length === 0 && row.type !== "assistant") continue;
    if (start && !(isStart && wereQueuedTogether(row, start))) {
      yield* foldTurn(start, entries);
      entries = [];
      start = undefined;
    }
    if (row.type === "assistant") {
      const kin = strays.filter(({ messageId }) => messageId === undefined || messageId === row.message?.id);
      entries.push(...kin.flatMap((stray) => stray.entries));
      strays = [];
    }
    entries.push(...own);
    if (isStart) start = row;
  }
  if (start) yield* foldTurn(start, entries);
}

function wereQueuedTogether({ turnPosition }: Row, later: Row): boolean {
  return turnPosition?.turnIndex !== undefined && turnPosition.turnIndex === later.turnPosition?.turnIndex;
}

/** Gives nothing for a turn in which nothing was said or done. */
function* foldTurn(start: Row, newestFirst: Entry[]): Generator<SessionTurn> {
  const fold = new TurnFold();
  const turn: SessionTurn = {
    id: start.uuid,
    messages: [],
    calls: [],
    startedAt: Date.parse(start.timestamp ?? "") || 0,
  };
  for (const entry of newestFirst.reverse()) {
    const happening = fold.add(entry);
    if (happening?.type === "message") turn.messages.push(happening.message);
    if (happening?.type === "tool") turn.calls.push(happening.call);
  }
  if (turn.messages.length + turn.calls.length > 0) yield { ...turn, outcome: fold.outcome };
}
