import type { Bot } from "mineflayer";
import { goals } from "mineflayer-pathfinder";
import type { Actor } from "./session.ts";
import { until } from "./wait.ts";
import { type Entity, entitiesNear } from "./world.ts";

const SIGHT = 32;
const ARM = 3;
/** A sword's time to regain its full strength. */
const SWING_MS = 625;
const LOW_HEALTH = 6;
/** A server kicks a player who attacks one of these. */
const UNTOUCHABLE = /^(item|experience_orb|(spectral_)?arrow|trident)$/i;

export function findTarget(bot: Bot, target: string | number): Entity {
  const entity = entitiesNear(bot, SIGHT).find(({ id, name, username }) => [id, username ?? name].includes(target));
  if (!entity) throw new Error(`No ${target} is within ${SIGHT} blocks. \`observe\` lists what is.`);
  if (UNTOUCHABLE.test(entity.name ?? "")) throw new Error(`An entity of the kind ${entity.name} cannot be attacked.`);
  return entity;
}

export async function fight({ bot, signal }: Actor, target: Entity, seconds: number) {
  const deadline = Date.now() + seconds * 1000;
  let isDead = false;
  const onDeath = (entity: Entity) => {
    isDead ||= entity === target;
  };
  const outcome = () => {
    if (isDead) return "killed";
    if (!target.isValid) return "lost from sight";
    if (bot.health <= LOW_HEALTH) return "gave up: the bot's health is low";
    return Date.now() > deadline ? "still alive when the time was up" : undefined;
  };

  let swings = 0;
  bot.on("entityDead", onDeath);
  // The pathfinder lets the target stray by this range again before it follows, and both count whole blocks.
  const chase = () => bot.pathfinder.setGoal(new goals.GoalFollow(target, 1), true);
  chase();
  try {
    const isInReach = () => target.position.distanceTo(bot.entity.position) <= ARM;
    while (!outcome()) {
      if (!isInReach()) {
        if (!(await until(signal, () => outcome() || isInReach())) && !bot.pathfinder.isMoving()) chase();
        continue;
      }
      await bot.lookAt(target.position.offset(0, target.height / 2, 0), true);
      bot.attack(target);
      swings++;
      await until(signal, outcome, SWING_MS);
    }
  } finally {
    bot.off("entityDead", onDeath);
    bot.pathfinder.setGoal(null);
  }
  return { target: target.username ?? target.name, outcome: outcome(), swings, health: bot.health };
}
