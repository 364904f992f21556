import type { SessionTurn } from "../events.ts";
import type { walk } from "./branch.ts";
import { type Entry, entriesOf, type Row } from "./rows.ts";
import { TurnFold } from "./turn.ts";

/** What is kept of a row until its turn's first row has been reached. */
interface Gathered {
  uuid: string;
  /** The model's response that it is a block of. */
  reply: string | undefined;
  entries: Entry[];
}

/** Groups a transcript's rows into turns, newest first, holding one turn at a time. */
export async function* readTurns(rows: ReturnType<typeof walk>): AsyncGenerator<SessionTurn> {
  // Newest first, like the rows.
  let gathered: Gathered[] = [];
  let strays: Gathered[] = [];
  let start: Row | undefined;

  for await (const { row, isLive } of rows) {
    const own = { uuid: row.uuid, reply: row.message?.id, entries: entriesOf(row) };
    const isStart = own.entries.some(({ kind }) => kind === "start");
    if (!isLive) {
      if (isStart) strays = [];
      else if (own.entries.length > 0) strays.push(own);
      continue;
    }
    if (own.entries.length === 0 && row.type !== "assistant") continue;
    if (start && !(isStart && wereQueuedTogether(row, start))) {
      yield* foldTurn(start, gathered);
      gathered = [];
      start = undefined;
    }
    if (row.type === "assistant") {
      // Parallel tool calls fork the chain, which then goes on from only one of their results.
      const isResult = ({ entries }: Gathered) => entries[0]?.kind === "result";
      gathered.push(...strays.filter((stray) => isResult(stray) || (stray.reply && stray.reply === own.reply)));
      strays = [];
    }
    gathered.push(own);
    if (isStart) start = row;
  }
  if (start) yield* foldTurn(start, gathered);
}

function wereQueuedTogether({ turnPosition }: Row, later: Row): boolean {
  return turnPosition?.turnIndex !== undefined && turnPosition.turnIndex === later.turnPosition?.turnIndex;
}

/** Gives nothing for a turn in which nothing was said or done. */
function* foldTurn(start: Row, newestFirst: Gathered[]): Generator<SessionTurn> {
  const fold = new TurnFold();
  const happenings = newestFirst
    .reverse()
    .flatMap(({ uuid, entries }) => entries.flatMap((entry) => fold.add(uuid, entry) ?? []));
  if (!fold.id || happenings.length === 0) return;
  yield {
    id: fold.id,
    messages: happenings.flatMap((happening) => (happening.type === "message" ? happening.message : [])),
    calls: happenings.flatMap((happening) => (happening.type === "tool" ? happening.call : [])),
    outcome: fold.outcome,
    startedAt: Date.parse(start.timestamp ?? "") || 0,
  };
}
