import { goals, type Move } from "mineflayer-pathfinder";
import type { Vec3 } from "vec3";
import type { Actor } from "./session.ts";
import { until } from "./wait.ts";
import { pointOf } from "./world.ts";

const { GoalCompositeAll, GoalFollow, GoalInvert, GoalNear, GoalNearXZ } = goals;

/** From the feet to a block's corner, in blocks. It keeps the block within the 4.5 that a player's arm has. */
const REACH = 3.5;
const FOLLOW_DISTANCE = 2;

export async function walk(actor: Actor, { x, y, z }: Vec3, range: number): Promise<void> {
  await pursue(actor, new GoalNear(x, y, z, range), `(${x}, ${y}, ${z})`);
}

/** Gets within reach of a block. To place one, the bot must also stand clear of its place. */
export async function approach(actor: Actor, position: Vec3, { isClear = false } = {}): Promise<void> {
  const { x, y, z } = position;
  // The eyes are above the feet, so the bot reaches higher than it reaches low.
  const near = new GoalNear(x, y - 1, z, REACH);
  const clear = new GoalInvert(new GoalNearXZ(x, z, 1.5));
  await pursue(actor, isClear ? new GoalCompositeAll([near, clear]) : near, `${position}`);
}

export async function follow(actor: Actor, name: string) {
  const { bot } = actor;
  const player = Object.values(bot.players).find(({ username }) => username === name)?.entity;
  if (!player || player === bot.entity) throw new Error(`${name} is not in sight. \`observe\` lists who is.`);
  await pursue(actor, new GoalFollow(player, FOLLOW_DISTANCE), name);
  bot.pathfinder.setGoal(new GoalFollow(player, FOLLOW_DISTANCE), true);
  return { following: name, position: pointOf(bot.entity.position) };
}

async function pursue({ bot, signal }: Actor, goal: goals.Goal, what: string): Promise<void> {
  // A goal reads only a move's position.
  const here = (up = 0) => bot.entity.position.offset(0, up, 0).floored() as Vec3 & Move;
  let nearest = Infinity;
  // On a slab, the pathfinder counts the block above as the bot's.
  while (!goal.isEnd(here()) && !goal.isEnd(here(0.6))) {
    signal.throwIfAborted();
    const distance = goal.heuristic(here());
    if (distance >= nearest) {
      throw new Error(`The bot found no way to ${what}, and is at ${here()}. Try a more open place.`);
    }
    nearest = distance;
    // `goto` resolves when it finds no path at all. It rejects when it finds only part of one, as for any goal beyond
    // the loaded world, and the bot then walks that part.
    await bot.pathfinder.goto(goal).catch(() => until(signal, () => !bot.pathfinder.isMoving(), Infinity));
    bot.pathfinder.setGoal(null);
  }
}
