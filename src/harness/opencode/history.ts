import * as z from "zod/mini";
import { RelayError } from "../../system/errors.ts";
import type { Message, SessionTurn } from "../events.ts";
import type { Handoff } from "../harness.ts";
import { callsOf, isOverflow, isOvertaken, outcomeOf, promptOf, replyOf } from "./mapping.ts";
import { anyPart, lenient, type MessageInfo, messageInfo, type Part, type Step } from "./protocol.ts";
import { read, type Server, sessionPath } from "./server.ts";

const PAGE_SIZE = 20;
/** The hidden message under which OpenCode files a `!` command. It is the user's own doing, and no turn's. */
const SHELL_MARKER = "The following tool was executed by the user";

const entry = z.object({ info: z.looseObject({ id: z.string() }), parts: z.array(z.unknown()) });

type Source = Pick<Server, "get" | "session">;

interface StoredMessage {
  info: MessageInfo;
  parts: Part[];
}

/** A prompt and all that followed from it, oldest first. */
interface Exchange {
  id: string;
  startedAt: number;
  prompt: Message;
  steps: { info: Step; parts: Part[] }[];
  hasOverflowed: boolean;
}

/** A session's live turns, newest first. */
export async function* turnsOf(
  server: Source,
  session: string,
  onDamage: (problem: string) => void,
): AsyncGenerator<SessionTurn> {
  let newer: SessionTurn | undefined;
  for await (const exchange of withoutCopies(exchangesOf(messagesOf(server, session, onDamage)))) {
    const last = exchange.steps.at(-1)?.info;
    const own = last ? outcomeOf(last) : "interrupted";
    const parts = exchange.steps.flatMap((step) => step.parts);
    const files = new Set<string>();
    newer = {
      id: exchange.id,
      startedAt: exchange.startedAt,
      messages: [exchange.prompt, ...parts.flatMap((part) => replyOf(part) ?? [])],
      calls: parts.flatMap((part) => callsOf(part, files)),
      outcome: newer && isOvertaken(last, newer.startedAt) ? newer.outcome : own,
    };
    yield { ...newer };
  }
}

/** A handoff as a part of a user message: the model reads it, and the TUI does not show it. */
export function handoffPart({ tag, text }: Handoff): object {
  return { type: "text", text, synthetic: true, metadata: { relayHandoff: tag } };
}

export async function holdsHandoff(server: Source, session: string, tag: string): Promise<boolean> {
  for await (const { parts } of messagesOf(server, session, () => {})) {
    if (parts.some((part) => part.type === "text" && part.metadata?.relayHandoff === tag)) return true;
  }
  return false;
}

async function* withoutCopies(exchanges: AsyncIterable<Exchange>): AsyncGenerator<Exchange> {
  let newer: Exchange | undefined;
  for await (const exchange of exchanges) {
    if (exchange.hasOverflowed && newer?.prompt.text.startsWith(exchange.prompt.text)) {
      exchange.steps.push(...newer.steps);
    } else if (newer) yield newer;
    newer = exchange;
  }
  if (newer) yield newer;
}

async function* exchangesOf(messages: AsyncIterable<StoredMessage>): AsyncGenerator<Exchange> {
  let steps: Exchange["steps"] = [];
  let hasOverflowed = false;
  for await (const { info, parts } of messages) {
    if (info.role === "assistant") {
      if (!info.summary) steps.unshift({ info, parts });
      continue;
    }
    const prompt = promptOf(parts);
    const isOwn = (step: { info: Step }) => step.info.parentID === info.id;
    if (prompt) {
      // A queued prompt can be written just ahead of a step that still answers the one before it.
      const first = steps.findIndex(isOwn);
      const own = first < 0 ? [] : steps.splice(first);
      yield { id: info.id, startedAt: info.time.created, prompt, steps: own, hasOverflowed };
      hasOverflowed = false;
    } else if (parts.some((part) => part.type === "text" && part.text === SHELL_MARKER)) {
      steps = steps.filter((step) => !isOwn(step));
    } else hasOverflowed ||= parts.some(isOverflow);
  }
}

/** A session's messages, newest first, without those that are undone. */
async function* messagesOf(
  server: Source,
  session: string,
  onDamage: (problem: string) => void,
): AsyncGenerator<StoredMessage> {
  let { revert } = await server.session(session);
  // OpenCode ignores an undo whose message has been deleted.
  if (revert && (await server.get(sessionPath(session, `/message/${revert.messageID}`))).status === 404) {
    revert = undefined;
  }
  const damaged = () => onDamage(`Part of OpenCode session ${session} has an unknown form, and was skipped.`);
  let cursor: string | null = null;
  do {
    const before: string = cursor ? `&before=${encodeURIComponent(cursor)}` : "";
    const response = await server.get(sessionPath(session, `/message?limit=${PAGE_SIZE}${before}`));
    const page = await read(response, z.array(lenient(entry)), `read session ${session}`);
    for (const stored of page.reverse()) {
      const message = parseMessage(stored, damaged);
      if (!revert) {
        if (message) yield message;
      } else if (stored?.info.id === revert.messageID) {
        const { partID } = revert;
        revert = undefined;
        if (message && partID) yield { ...message, parts: message.parts.filter(({ id }) => id < partID) };
      }
    }
    cursor = response.headers.get("x-next-cursor");
  } while (cursor);
  // To end here would say that every turn was undone.
  if (revert) throw new RelayError(`OpenCode session ${session} changed while Relay read it.`, "Try again.");
}

function parseMessage(stored: z.infer<typeof entry> | undefined, onDamage: () => void): StoredMessage | undefined {
  const info = messageInfo.safeParse(stored?.info).data;
  const parts = stored?.parts.map((part) => anyPart.safeParse(part)) ?? [];
  if (!info || parts.some(({ success }) => !success)) onDamage();
  return info && { info, parts: parts.flatMap(({ data }) => data ?? []) };
}
