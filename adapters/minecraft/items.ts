import type { Bot, EquipmentDestination } from "mineflayer";
import { approach } from "./move.ts";
import type { Actor } from "./session.ts";
import { until } from "./wait.ts";
import { blockAt, findBlocks, idOf } from "./world.ts";

export type Counts = Record<string, number>;

const TABLE_DISTANCE = 32;
const FULL = 20;
const HARMFUL = /^(rotten_flesh|spider_eye|poisonous_potato|pufferfish|chicken|chorus_fruit|suspicious_stew)$/;

export function inventoryOf(bot: Bot): Counts {
  const counts: Counts = {};
  for (const { name, count } of bot.inventory.items()) counts[name] = (counts[name] ?? 0) + count;
  return counts;
}

export function changeSince(bot: Bot, before: Counts): Counts {
  const now = inventoryOf(bot);
  const changes = Object.keys({ ...before, ...now }).map((name) => [name, (now[name] ?? 0) - (before[name] ?? 0)]);
  return Object.fromEntries(changes.filter(([, change]) => change !== 0));
}

export async function equip({ bot }: Actor, name: string, slot: EquipmentDestination = "hand") {
  const isInPlace = () => bot.inventory.slots[bot.getEquipmentDestSlot(slot)]?.name === name;
  if (!isInPlace()) {
    const item = bot.inventory.findInventoryItem(idOf(bot.registry.itemsByName, name), null, false);
    if (!item) throw new Error(`The bot has no ${name}. Collect or craft one first.`);
    await bot.equip(item, slot);
  }
  if (!isInPlace()) throw new Error(`${name} does not go in the slot ${slot}.`);
  return { equipped: name, slot };
}

export async function craft(actor: Actor, name: string, count: number) {
  const { bot } = actor;
  const id = idOf(bot.registry.itemsByName, name);
  const recipe = bot.recipesFor(id, null, count, null)[0] ?? bot.recipesFor(id, null, count, true)[0];
  if (!recipe) throw new Error(whyNoRecipe(bot, id, name, count));
  const table = recipe.requiresTable ? await goToTable(actor, name) : undefined;
  const before = inventoryOf(bot);
  await bot.craft(recipe, Math.ceil(count / recipe.result.count), table);
  const change = changeSince(bot, before);
  if ((change[name] ?? 0) < count) throw new Error(`The server gave too few ${name}: ${JSON.stringify(change)}.`);
  return { change };
}

export async function eat(actor: Actor, wanted: string | undefined) {
  const { bot, signal } = actor;
  const pointsOf = (name: string) => bot.registry.foodsByName[name]?.foodPoints ?? 0;
  const harmless = Object.keys(inventoryOf(bot)).filter((name) => pointsOf(name) > 0 && !HARMFUL.test(name));
  const name = wanted ?? harmless.sort((a, b) => pointsOf(b) - pointsOf(a))[0];
  if (!name) throw new Error("The bot has no harmless food. Collect or craft some first.");
  if (pointsOf(name) === 0) throw new Error(`${name} is not food.`);
  if (bot.food >= FULL) throw new Error("The bot is not hungry.");

  await equip(actor, name);
  const { food } = bot;
  // Its promise also resolves on any change to the held item, so the food level decides.
  await bot.consume().catch(() => {});
  if (!(await until(signal, () => bot.food > food))) throw new Error(`The server did not let the bot eat ${name}.`);
  return { ate: name, food: bot.food };
}

async function goToTable(actor: Actor, name: string) {
  const [position] = findBlocks(actor.bot, "crafting_table", TABLE_DISTANCE, 1);
  if (!position) throw new Error(`${name} needs a crafting_table within ${TABLE_DISTANCE} blocks. Place one first.`);
  await approach(actor, position);
  return blockAt(actor.bot, position);
}

function whyNoRecipe(bot: Bot, id: number, name: string, count: number): string {
  const ways = bot.recipesAll(id, null, true).map(({ delta, result }) =>
    delta
      .filter((part) => part.count < 0)
      .map((part) => `${-part.count * Math.ceil(count / result.count)} ${bot.registry.items[part.id]?.name}`)
      .join(" and "),
  );
  if (ways.length === 0) return `${name} cannot be crafted.`;
  return `The bot lacks what ${count} ${name} takes: ${ways.slice(0, 6).join(", or ")}.`;
}
