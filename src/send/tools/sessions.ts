import { type HarnessEntry, harnesses, harnessNamed } from "../../harness/registry.ts";
import { messageOf, RelayError } from "../../system/errors.ts";
import { shorten } from "../../system/text.ts";
import { timeRecord } from "../../task/records.ts";
import { openStore } from "../../task/store.ts";
import { checkedMessage, DEFAULT_TIMEOUT_SECONDS, parseAddress } from "../request.ts";
import { deadline, send } from "../send.ts";
import { isInProject } from "../target.ts";
import { parseArguments, position, words } from "./arguments.ts";

const PAGE = 30;
const TITLE_LENGTH = 80;

export async function listSessions(project: string, args: unknown): Promise<string> {
  const { offset } = parseArguments({ offset: position }, args);
  // One harness that cannot be read does not hide the others.
  const notes: string[] = [];
  const lists = await Promise.all(
    harnesses.map((entry) => sessionsOf(entry, project).catch((error) => void notes.push(messageOf(error)))),
  );
  const sessions = lists.flatMap((list) => list ?? []).sort((a, b) => b.updatedAt - a.updatedAt);
  const lines = sessions
    .slice(offset, offset + PAGE)
    .map(({ id, updatedAt, presence, title }) => [id, timeRecord(updatedAt), presence, shorten(title, TITLE_LENGTH)]);
  if (lines.length === 0) notes.push("No sessions were found.");
  if (sessions.length > offset + PAGE) notes.push(`There are more: use offset ${offset + PAGE}.`);
  return [...lines.map((cells) => cells.join("  ")), ...notes].join("\n");
}

/** Always a fork: a sandboxed agent must not get to use a live session's permissions, or write to its history. */
export async function askSession(project: string, args: unknown, cancelled: AbortSignal): Promise<string> {
  const { session: address, message } = parseArguments({ session: words, message: words }, args);
  const { agent, session } = parseAddress(address) ?? {};
  if (!agent || !session) throw new RelayError(`"${address}" does not name a session.`, "Write harness:id.");
  using store = openStore();
  const { reply, error } = await send({
    store,
    request: {
      from: undefined,
      to: { agent, session, entry: harnessNamed(agent) },
      message: checkedMessage(message),
      mode: "fork",
      model: undefined,
      isExported: true,
      within: project,
    },
    signal: deadline(cancelled, DEFAULT_TIMEOUT_SECONDS),
    startedAt: performance.now(),
    onNotice: console.warn,
  });
  if (reply === undefined) throw new Error(`${error?.kind}: ${error?.message}`);
  return reply;
}

async function sessionsOf({ name, load }: HarnessEntry, project: string) {
  const sessions = await (await load()).harness.sessions();
  const isOurs = new Map<string, boolean>();
  return sessions
    .filter(({ directory }) => isOurs.getOrInsertComputed(directory, () => isInProject(directory, project)))
    .map((session) => ({ ...session, id: `${name}:${session.id}` }));
}
