import { runTurn } from "relay/adapter";
import type { Message } from "../shared/chat-db.ts";
import { sendToChat } from "../shared/send-text.ts";
import { SIGNATURE } from "./screen.ts";
import type { Setup } from "./setup.ts";
import { note, save, state } from "./state.ts";

const HOUR_MS = 3_600_000;
const MAX_REPLY_LENGTH = 4000;
const MAX_ACCEPTED = 500;

/** Runs a turn for an accepted text, if the rate limit allows, and sends the reply to its chat. */
export async function answer(message: Message & { chat: string }, setup: Setup, signal: AbortSignal): Promise<void> {
  const { id, guid, chat, text, time } = message;
  const accepted = [...state.accepted, guid].slice(-MAX_ACCEPTED);
  const taken = { cursor: id, accepted, previous: { chat, text, time } };
  if (setup.dryRun) return note(id, `dry run: would run a turn for ${message.address}`, taken);

  const turnTimes = state.turnTimes.filter((start) => start > Date.now() - HOUR_MS);
  if (turnTimes.length >= setup.perHour) {
    const { isLimitKnown } = state;
    note(id, "ignored: it is over the rate limit", { ...taken, isLimitKnown: true });
    if (!isLimitKnown) await tell(chat, `Not run: the limit is ${setup.perHour} an hour. Try again later.`, signal);
    return;
  }

  save({ ...taken, current: { id, chat }, turnTimes: [...turnTimes, Date.now()], isLimitKnown: false });
  const { outcome, reply } = await runTurn({
    // Framed, so that no harness takes a leading "/" or "!" for a command of its own.
    prompt: `The user sent this from a phone, and will read your reply there as plain text:\n\n${text}`,
    directory: setup.directory,
    task: setup.task,
    harness: setup.harness,
    readOnly: !setup.write,
    signal,
  }).catch((error: Error) => ({ outcome: "failed", reply: error.message }));
  signal.throwIfAborted();
  const words = outcome === "answered" ? reply || "Done." : `The turn ended as ${outcome}. ${reply}`;
  note(id, `${outcome}; ${await tell(chat, words, signal)}`, { current: undefined });
}

/** After a restart, tells the sender of a text that had been taken but not answered. */
export async function reportCutOff({ senders, dryRun }: Setup, signal: AbortSignal): Promise<void> {
  if (!state.current) return;
  const { id, chat } = state.current;
  // First, so that a crash in the sending cannot repeat it.
  note(id, "cut off by a restart", { current: undefined });
  if (dryRun || !senders.some((sender) => chat.endsWith(`;${sender}`))) return;
  await tell(
    chat,
    "Relay was restarted during your last request, which may be half done. It will not run again.",
    signal,
  );
}

/** Says how the sending went. It is never tried twice. */
function tell(chat: string, text: string, signal: AbortSignal): Promise<string> {
  const cut = text.length > MAX_REPLY_LENGTH ? "… The rest is in `relay history`." : "";
  const body = text.slice(0, MAX_REPLY_LENGTH).toWellFormed().replaceAll("\0", "");
  return sendToChat(chat, SIGNATURE + body + cut, signal).then(
    ({ status }) => `the reply is ${status}`,
    (error: Error) => `the reply was not sent: ${error.message}`,
  );
}
