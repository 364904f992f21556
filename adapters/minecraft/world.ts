import type { Bot } from "mineflayer";
import { Vec3 } from "vec3";
import * as z from "zod";

export type Block = NonNullable<ReturnType<Bot["blockAt"]>>;
export type Entity = Bot["entity"];

export const point = z
  .array(z.int().min(-30_000_000).max(30_000_000))
  .length(3)
  .describe("[x, y, z]")
  .transform(([x = 0, y = 0, z = 0]) => new Vec3(x, y, z));

export const gameName = z.string().overwrite((name) => name.replace(/^minecraft:/, ""));

/** Below first, as a block is best placed on the ground. */
export const SIDES = [
  new Vec3(0, -1, 0),
  new Vec3(-1, 0, 0),
  new Vec3(1, 0, 0),
  new Vec3(0, 0, -1),
  new Vec3(0, 0, 1),
  new Vec3(0, 1, 0),
];

export function pointOf(position: Vec3): number[] {
  return position.floored().toArray();
}

export function blockAt(bot: Bot, position: Vec3): Block {
  const block = bot.blockAt(position);
  if (!block) throw new Error(`The world at ${position} is not loaded. Walk closer first.`);
  return block;
}

export function isAir({ name }: { name: string }): boolean {
  return /^(cave_|void_)?air$/.test(name);
}

/** The nearest first. */
export function findBlocks(bot: Bot, name: string, maxDistance: number, count: number): Vec3[] {
  return bot.findBlocks({ matching: idOf(bot.registry.blocksByName, name), maxDistance, count });
}

/** Looks a name up in the game's blocks or items. */
export function idOf(table: Record<string, { id: number }>, name: string): number {
  const entry = Object.hasOwn(table, name) ? table[name] : undefined;
  if (entry) return entry.id;
  const word = name.toLowerCase().split(/[_ ]/).at(-1)?.replace(/s$/, "") ?? "";
  const similar = Object.keys(table).filter((other) => other.includes(word));
  throw new Error(`This version has no "${name}". Use a name such as ${similar.slice(0, 12).join(", ") || "oak_log"}.`);
}

/** The nearest first. */
export function entitiesNear(bot: Bot, distance: number): Entity[] {
  const distanceOf = ({ position }: Entity) => position.distanceTo(bot.entity.position);
  return Object.values(bot.entities)
    .filter((entity) => entity !== bot.entity && distanceOf(entity) <= distance)
    .sort((a, b) => distanceOf(a) - distanceOf(b));
}
