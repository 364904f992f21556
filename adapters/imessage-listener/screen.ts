import { type Message, plainAddress } from "../shared/chat-db.ts";
import { state } from "./state.ts";

/** Opens every reply. A text to one's own address also arrives as an incoming one, which must not start a loop. */
export const SIGNATURE = "[Relay] ";

/** A link is stored a second time, with its preview, within this time. */
const DUPLICATE_MS = 5000;

/** Why an incoming message starts no turn, or nothing if it does. */
export function reasonToIgnore(message: Message, senders: string[]): string | undefined {
  const { previous } = state;
  if (message.isGroup) return "it is not in a direct chat";
  // Anyone can forge the sender of an SMS.
  if (message.service !== "iMessage") return "it is not an iMessage";
  if (!senders.includes(plainAddress(message.address ?? ""))) return "its sender is not listed";
  if (message.isEvent || message.reactsTo || !message.text) return "it is not a text";
  if (message.text.startsWith(SIGNATURE)) return "it is a reply of Relay's";
  if (state.accepted.includes(message.guid)) return "it has been taken before";
  const isRepeat = previous?.chat === message.chat && previous.text === message.text;
  return isRepeat && Math.abs(message.time - previous.time) < DUPLICATE_MS ? "it is a duplicate" : undefined;
}
