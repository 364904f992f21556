import { setTimeout } from "node:timers/promises";

const TICK_MS = 50;
/** How long a server gets to show an effect. */
const PATIENCE_MS = 5000;

/** Whether the condition came true in time. It is checked on each of the game's ticks. */
export async function until(signal: AbortSignal, condition: () => unknown, ms = PATIENCE_MS): Promise<boolean> {
  const deadline = Date.now() + ms;
  while (!condition()) {
    if (Date.now() > deadline) return false;
    await setTimeout(TICK_MS, undefined, { signal });
  }
  return true;
}
