import * as z from "zod/mini";
import type { SessionTurn } from "../events.ts";
import { beginsReview, contributionOf } from "./items.ts";
import { unavailable } from "./locks.ts";
import { outcomeOf } from "./outcome.ts";
import { type Turn, turn } from "./protocol.ts";
import { type AppServer, Refusal } from "./server.ts";

const page = z.object({ data: z.array(turn), nextCursor: z.nullish(z.string()) });

/** Pages grow from one turn, which is all that most callers want, to this many. They hold the commands' output. */
const LARGEST_PAGE = 16;

/** A thread's turns, newest first. Handoffs and summaries are not items, so Codex itself leaves them out. */
export async function* readTurns(
  server: AppServer,
  threadId: string,
  isOwn: (turn: string) => boolean,
  onDamage: (problem: string) => void,
): AsyncGenerator<SessionTurn> {
  let review: string | undefined;
  for await (const turn of storedTurns(server, threadId)) {
    if (turn.items.some(beginsReview)) review = turn.id;
    // The reviewer's own turn is listed too, as if it were older.
    if (review && (turn.id === review || turn.rootTurnId === review)) continue;
    const parts = turn.items.flatMap((item) => {
      const part = contributionOf(item);
      if (!part) onDamage(`A ${item.type} in turn ${turn.id} of Codex session ${threadId} cannot be read.`);
      return part ?? [];
    });
    const messages = parts.flatMap(({ message }) => message ?? []);
    // `!command` and `/compact` make turns with no prompt.
    if (!messages.some(({ role }) => role === "user")) continue;
    yield {
      id: turn.id,
      messages,
      calls: parts.flatMap(({ calls }) => calls ?? []),
      outcome: turn.status === "inProgress" && isOwn(turn.id) ? undefined : outcomeOf(turn),
      startedAt: turn.startedAt ? turn.startedAt * 1000 : Date.now(),
    };
  }
}

async function* storedTurns(server: AppServer, threadId: string): AsyncGenerator<Turn> {
  let cursor: string | null | undefined;
  let limit = 1;
  try {
    do {
      const params = { threadId, cursor, limit, itemsView: "full" };
      const { data, nextCursor } = await server.request("thread/turns/list", params, page);
      yield* data;
      cursor = nextCursor;
      limit = Math.min(limit * 4, LARGEST_PAGE);
    } while (cursor);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // A new thread is not stored until its first prompt.
    if (!error.reason.includes("not materialized")) throw unavailable(threadId, error.reason) ?? error;
  }
}
