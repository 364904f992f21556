import { inventoryOf } from "./items.ts";
import type { Session } from "./session.ts";
import { until } from "./wait.ts";
import { entitiesNear, pointOf } from "./world.ts";

const SIGHT = 32;
const MAX_ENTITIES = 30;
const ANSWER_MS = 2000;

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
  const heard: string[] = [];
  const listen = (line: string) => void heard.push(line);
  bot.on("messagestr", listen);
  using _ = { [Symbol.dispose]: () => void bot.off("messagestr", listen) };
  bot.chat(text);
  const isCommand = text.startsWith("/");
  const isAnswered = await until(signal, () => heard.some((line) => isCommand || line.includes(text)), ANSWER_MS);
  return { status: isAnswered ? (isCommand ? "answered" : "confirmed") : "unconfirmed", heard };
}
