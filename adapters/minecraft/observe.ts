import { inventoryOf } from "./items.ts";
import type { Session } from "./session.ts";
import { until } from "./wait.ts";
import { entitiesNear, pointOf } from "./world.ts";

const SIGHT = 32;
const MAX_ENTITIES = 30;
const ANSWER_MS = 2000;
/** Before Minecraft 1.11. */
const OLD_LINE_LENGTH = 100;

export function observe({ bot, chat, doing }: Session) {
  const { position } = bot.entity;
  return {
    position: pointOf(position),
    standingOn: bot.blockAt(position.offset(0, -0.5, 0))?.name,
    doing,
    health: bot.health,
    food: bot.food,
    gameMode: bot.game.gameMode,
    dimension: bot.game.dimension,
    isDay: bot.time.isDay,
    holding: bot.heldItem?.name,
    inventory: inventoryOf(bot),
    players: Object.keys(bot.players).filter((name) => name !== bot.username),
    entities: entitiesNear(bot, SIGHT)
      .slice(0, MAX_ENTITIES)
      .map(({ id, name, username, position }) => ({ id, name: username ?? name, at: pointOf(position) })),
    chat,
  };
}

/** A server repeats a line to its speaker, and usually answers a command. */
export async function say({ bot }: Session, text: string, signal: AbortSignal) {
  // Mineflayer would split it, and a piece that begins with "/" would run as a command with no yes.
  if (bot.supportFeature("lessCharsInChat") && text.length > OLD_LINE_LENGTH) {
    throw new Error(`A line holds at most ${OLD_LINE_LENGTH} characters on this server. Send it in parts.`);
  }
  const heard: string[] = [];
  const listen = (line: string) => void heard.push(line);
  bot.on("messagestr", listen);
  using _ = { [Symbol.dispose]: () => void bot.off("messagestr", listen) };
  bot.chat(text);
  const isCommand = text.startsWith("/");
  const isAnswered = await until(signal, () => heard.some((line) => isCommand || line.includes(text)), ANSWER_MS);
  return { status: isAnswered ? (isCommand ? "answered" : "confirmed") : "unconfirmed", heard };
}
