import type { Bot } from "mineflayer";
import { openArtifact, saveArtifact } from "relay/adapter";
import type { Vec3 } from "vec3";
import * as z from "zod";
import { inventoryOf } from "./items.ts";
import { isFree, place, supportOf } from "./place.ts";
import type { Actor } from "./session.ts";
import { blockAt, gameName, idOf, isAir, point, pointOf } from "./world.ts";

const MAX_BLOCKS = 32 ** 3;
const MAX_FILE_BYTES = 8 * 2 ** 20;
/** More failures than this in a row mean that the rest would fail too. */
const MAX_FAILURES = 5;

/** Positions count from the structure's origin. */
export const blockList = z
  .array(z.object({ block: gameName, at: point }))
  .min(1)
  .max(MAX_BLOCKS);
type Piece = z.infer<typeof blockList>[number];

export async function capture(bot: Bot, from: Vec3, to: Vec3) {
  const origin = from.min(to);
  const size = from.max(to).minus(origin).offset(1, 1, 1);
  if (size.volume() > MAX_BLOCKS) throw new Error(`A box holds at most ${MAX_BLOCKS} blocks. Capture it in parts.`);
  const blocks = [];
  for (let y = 0; y < size.y; y++) {
    for (let x = 0; x < size.x; x++) {
      for (let z = 0; z < size.z; z++) {
        const block = blockAt(bot, origin.offset(x, y, z));
        if (!isAir(block)) blocks.push({ block: block.name, at: [x, y, z] });
      }
    }
  }
  const link = await saveArtifact("structure.json", JSON.stringify({ blocks }));
  return { summary: { origin: pointOf(origin), size: pointOf(size), blocks: tally(blocks) }, link };
}

export async function readStructure(uri: string): Promise<Piece[]> {
  const file = Bun.file((await openArtifact(uri)).path);
  const json = file.size <= MAX_FILE_BYTES && (await file.json().catch(() => undefined));
  const { data } = z.object({ blocks: blockList }).safeParse(json);
  if (!data) throw new Error(`${uri} is not a structure of 1 to ${MAX_BLOCKS} blocks. Use one that \`capture\` made.`);
  return data.blocks;
}

export async function build(actor: Actor, pieces: Piece[], origin: Vec3) {
  const { bot, signal } = actor;
  const plan = pieces
    .filter(({ block }) => !isAir({ name: block }))
    .map(({ block, at }) => ({ block, at: origin.plus(at) }))
    .sort((a, b) => a.at.y - b.at.y);
  const missing = () => plan.filter(({ block, at }) => blockAt(bot, at).name !== block);
  const todo = missing();
  requireFeasible(bot, todo);

  const alreadyThere = plan.length - todo.length;
  let problem = "Nothing solid touches them.";
  for (let failures = 0; failures < MAX_FAILURES; ) {
    // An overhang waits until a neighbour is there to place it against.
    const index = todo.findIndex(({ at }) => supportOf(bot, at));
    const [piece] = index < 0 ? [] : todo.splice(index, 1);
    if (!piece) break;
    try {
      await place(actor, piece.block, piece.at);
      failures = 0;
    } catch (error) {
      signal.throwIfAborted();
      problem = (error as Error).message;
      failures++;
    }
  }
  const left = missing();
  if (left.length === 0) return { placed: plan.length - alreadyThere, alreadyThere };
  throw new Error(`${left.length} of ${plan.length} blocks are not in place, such as ${listOf(left)}. ${problem}`);
}

/** Before the first block, so that a build which cannot succeed leaves nothing half done. */
function requireFeasible(bot: Bot, todo: Piece[]): void {
  const needed = Object.entries(tally(todo));
  for (const [name] of needed) idOf(bot.registry.blocksByName, name);
  const blocked = todo.filter(({ at }) => !isFree(blockAt(bot, at)));
  if (blocked.length > 0)
    throw new Error(`Other blocks are in the way of ${listOf(blocked)}. Dig them, or build elsewhere.`);
  if (bot.game.gameMode === "creative") return;
  const inventory = inventoryOf(bot);
  const lacking = needed
    .filter(([name, count]) => count > (inventory[name] ?? 0))
    .map(([name, count]) => `${count - (inventory[name] ?? 0)} more ${name}`);
  if (lacking.length > 0) throw new Error(`The bot needs ${lacking.join(", ")}. Nothing was built.`);
}

function tally(blocks: { block: string }[]): Record<string, number> {
  return Object.fromEntries([...Map.groupBy(blocks, ({ block }) => block)].map(([name, all]) => [name, all.length]));
}

function listOf(pieces: Piece[]): string {
  return pieces
    .slice(0, 5)
    .map(({ block, at }) => `${block} at ${at}`)
    .join(", ");
}
