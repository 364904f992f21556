import { setTimeout } from "node:timers/promises";
import { settings } from "relay/adapter";
import * as z from "zod";
import { chatNamed, lastMessageId, openChatDb, selectMessages } from "./chat-db.ts";
import { TimedOut } from "./mac-program.ts";
import { oneAtATime } from "./one-at-a-time.ts";
import { runScript } from "./osascript.ts";

export type Sent =
  | { status: "confirmed"; id: number; chat: string | null; isDelivered: boolean }
  | { status: "unconfirmed"; advice: string };

const POLL_MS = 100;
const { sendSeconds } = z.object({ sendSeconds: z.number() }).parse(settings);

// `chat id` finds only a chat that exists, and a `buddy` is never a group, so there are two ways to send.
const TO_CHAT = `on run {chatId, outgoingText}
  tell application "Messages" to send outgoingText to chat id chatId
end run`;
const TO_ADDRESS = `on run {recipientId, outgoingText}
  tell application "Messages" to send outgoingText to buddy recipientId of (first service whose service type is iMessage)
end run`;

/** Two equal texts at once would each take the other's row for its own. */
const inTurn = oneAtATime();

export async function sendToChat(chat: string, text: string, signal: AbortSignal): Promise<Sent> {
  using db = openChatDb();
  const { identifier } = chatNamed(db, chat);
  return inTurn(() => send({ script: TO_CHAT, to: chat, identifier, text }, signal));
}

export function sendToAddress(address: string, text: string, signal: AbortSignal): Promise<Sent> {
  return inTurn(() => send({ script: TO_ADDRESS, to: address, identifier: address, text }, signal));
}

interface Outgoing {
  script: string;
  to: string;
  /** Shared by a person's iMessage and SMS chats, between which Messages chooses by itself. */
  identifier: string;
  text: string;
}

/** Messages can report success and send nothing, or send and then hang. Only the row in its database counts. */
async function send({ script, to, identifier, text }: Outgoing, signal: AbortSignal): Promise<Sent> {
  if (sendSeconds < 1 || sendSeconds > 50) throw new Error("The setting sendSeconds must be from 1 to 50.");
  signal.throwIfAborted();
  using db = openChatDb();
  const cursor = lastMessageId(db);
  await runScript(script, { args: [to, text], seconds: sendSeconds, signal }).catch((error) => {
    if (!(error instanceof TimedOut)) throw error;
  });

  for (const deadline = Date.now() + sendSeconds * 1000; Date.now() < deadline; ) {
    const row = selectMessages(db, "m.ROWID > ? AND m.is_from_me", cursor).find(
      (message) => message.chatIdentifier === identifier && wordsOf(message.text) === wordsOf(text),
    );
    if (row?.error) throw new Error(`Messages could not send it (its error ${row.error}). Check ${identifier} there.`);
    if (row) return { status: "confirmed", id: row.id, chat: row.chat, isDelivered: row.isDelivered };
    await setTimeout(POLL_MS, undefined, { signal });
  }
  return {
    status: "unconfirmed",
    advice:
      "Messages has no record of it, but may still send it. A dialog may be waiting. Read the chat before resending.",
  };
}

/** So that line endings and the composition of accents make no difference. */
function wordsOf(text: string): string {
  return text.normalize().replace(/[\s\uFFFC]+/g, "");
}
