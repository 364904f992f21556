import type { Vec3 } from "vec3";
import { changeSince, inventoryOf } from "./items.ts";
import { approach, walk } from "./move.ts";
import type { Actor } from "./session.ts";
import { until } from "./wait.ts";
import { type Block, blockAt, entitiesNear, findBlocks, isAir, pointOf, SIDES } from "./world.ts";

const COLLECT_DISTANCE = 32;
const DROP_DISTANCE = 8;
/** A drop appears, falls and can be picked up within about a second. */
const DROP_MS = 2000;
/** The protocol's status for the end of a dig. */
const FINISHED = 2;

export async function dig(actor: Actor, position: Vec3) {
  const { bot, signal } = actor;
  requireDiggable(blockAt(bot, position));
  await approach(actor, position);
  const block = requireDiggable(blockAt(bot, position));
  const tool = bot.pathfinder.bestHarvestTool(block);
  if (tool) await bot.equip(tool, "hand");
  signal.throwIfAborted();
  await breakBlock(actor, block);
  if (blockAt(bot, position).type === block.type) {
    throw new Error(`The server did not let the bot break the ${block.name} at ${position}. It may be protected.`);
  }
  return { dug: block.name, at: pointOf(position) };
}

export async function collect(actor: Actor, name: string, count: number) {
  const { bot, signal } = actor;
  const before = inventoryOf(bot);
  let dug = 0;
  try {
    for (; dug < count; dug++) {
      const position = findBlocks(bot, name, COLLECT_DISTANCE, 512).find((place) =>
        SIDES.some((side) => bot.blockAt(place.plus(side))?.boundingBox === "empty"),
      );
      if (!position) throw new Error(`No exposed ${name} is within ${COLLECT_DISTANCE} blocks. Walk elsewhere.`);
      requireHarvestTool(actor, blockAt(bot, position));
      await dig(actor, position);
      await pickUp(actor);
    }
  } catch (error) {
    if (dug === 0 || signal.aborted) throw error;
    const progress = `Dug ${dug} of ${count}, and gained ${JSON.stringify(changeSince(bot, before))}.`;
    throw new Error(`${progress} ${(error as Error).message}`);
  }
  return { dug, gained: changeSince(bot, before) };
}

/** When the time is up, mineflayer clears the block by itself. This leaves it as the server says it is. */
async function breakBlock({ bot, signal }: Actor, block: Block): Promise<void> {
  const { position } = block;
  let hasCleared = false;
  let answer: number | undefined;
  const onUpdate = (_: Block | null, now: Block | null) => {
    if (!now?.position.equals(position)) return;
    if (hasCleared || (bot.targetDigBlock && isAir(now))) answer = now.stateId;
    else if (!bot.targetDigBlock) hasCleared = true;
  };
  // From 1.14 to 1.18 the answer may come in this packet alone, which mineflayer does not handle.
  const onAcknowledge = (packet: { status?: number; block?: number; location?: Vec3 }) => {
    if (packet.status === FINISHED && packet.location && position.equals(packet.location)) answer = packet.block;
  };
  bot.on("blockUpdate", onUpdate);
  bot._client.on("acknowledge_player_digging", onAcknowledge);
  try {
    await bot.dig(block, true);
    await until(signal, () => answer !== undefined);
    bot.world.setBlockStateId(position, answer ?? block.stateId);
  } finally {
    bot.off("blockUpdate", onUpdate);
    bot._client.off("acknowledge_player_digging", onAcknowledge);
  }
}

/** A drop that cannot be reached is left. The inventory shows what was really gained. */
async function pickUp(actor: Actor): Promise<void> {
  const { bot, signal } = actor;
  const drops = () => entitiesNear(bot, DROP_DISTANCE).filter(({ name }) => name?.toLowerCase() === "item");
  await until(signal, () => drops().length > 0, DROP_MS);
  for (const drop of drops()) {
    // Again if need be, since it may still be falling.
    for (let attempt = 0; attempt < 3 && drop.isValid; attempt++) {
      await walk(actor, drop.position.floored(), attempt === 0 ? 1 : 0).catch(() => signal.throwIfAborted());
      await until(signal, () => !drop.isValid, DROP_MS / 2);
    }
  }
}

function requireDiggable(block: Block): Block {
  if (block.diggable && !isAir(block)) return block;
  throw new Error(`The block at ${block.position} is ${block.name}, which cannot be dug.`);
}

function requireHarvestTool({ bot }: Actor, block: Block): void {
  if (bot.game.gameMode === "creative") throw new Error("Blocks drop nothing in creative mode. Use `dig`.");
  if (block.canHarvest(bot.pathfinder.bestHarvestTool(block)?.type ?? null)) return;
  const tools = Object.keys(block.harvestTools ?? {}).map((id) => bot.registry.items[Number(id)]?.name);
  throw new Error(`${block.name} drops nothing without one of ${tools.join(", ")}. Craft one first.`);
}
