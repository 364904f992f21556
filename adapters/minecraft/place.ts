import type { Bot } from "mineflayer";
import loadItem from "prismarine-item";
import type { Vec3 } from "vec3";
import { equip, inventoryOf } from "./items.ts";
import { approach } from "./move.ts";
import type { Actor } from "./session.ts";
import { type Block, blockAt, idOf, isAir, pointOf, SIDES } from "./world.ts";

/** What a placed block simply replaces. */
const YIELDING = /^(water|lava|grass|short_grass|tall_grass|fern|large_fern|dead_bush|vine|seagrass|fire)$/;

export async function place(actor: Actor, name: string, position: Vec3) {
  const { bot, signal } = actor;
  idOf(bot.registry.blocksByName, name);
  const present = blockAt(bot, position);
  if (!isFree(present)) throw new Error(`There is ${present.name} at ${position}. Dig it first.`);
  const support = supportOf(bot, position);
  if (!support) throw new Error(`Nothing solid touches ${position}. Place a neighbour first.`);
  if (bot.game.gameMode === "creative" && !inventoryOf(bot)[name]) await conjure(bot, name);
  if (!inventoryOf(bot)[name]) throw new Error(`The bot has no ${name}. Collect or craft one first.`);

  await approach(actor, position, { isClear: true });
  await equip(actor, name);
  signal.throwIfAborted();
  // A click on a chest or a table would open it, but for sneaking.
  bot.setControlState("sneak", true);
  // This resolves only on the server's update of the block.
  await bot.placeBlock(support, position.minus(support.position)).finally(() => bot.setControlState("sneak", false));
  return { placed: blockAt(bot, position).name, at: pointOf(position) };
}

export function isFree(block: Block): boolean {
  return isAir(block) || YIELDING.test(block.name);
}

export function supportOf(bot: Bot, position: Vec3): Block | null | undefined {
  return SIDES.map((side) => bot.blockAt(position.plus(side))).find((block) => block?.boundingBox === "block");
}

function conjure(bot: Bot, name: string): Promise<void> {
  const Item = loadItem(bot.version);
  const slot = bot.inventory.firstEmptyInventorySlot() ?? bot.getEquipmentDestSlot("hand");
  return bot.creative.setInventorySlot(slot, new Item(idOf(bot.registry.itemsByName, name), 1));
}
