import type { ServerContext } from "@modelcontextprotocol/server";
import type { Guard, Held } from "./guard.ts";
import type { Tab } from "./tab.ts";

const TICK_MS = 10;
/** How long a page must have been still for an action to count as over. What it sends later is held all the same. */
const QUIET_MS = 40;
/** How long an action waits for a page that does not come to rest. */
const RESTLESS_MS = 10_000;

/**
 * Runs an action, and puts to a person what the page tries to send meanwhile. The two run side by side, because a
 * page answers nothing while its navigation is held.
 */
export async function act<Result>(
  { tab, guard, context }: { tab: Tab; guard: Guard; context: ServerContext },
  action: () => Promise<Result>,
  isAskedAbout: (request: Held) => boolean = () => true,
): Promise<Result> {
  const earlier = new Set(guard.held);
  let refusal: unknown;
  let endedAt = Number.POSITIVE_INFINITY;
  let busyAt = 0;
  const result = tab.drive(action).finally(() => {
    endedAt = Date.now();
  });
  result.catch(() => {});

  for (; ; await Bun.sleep(TICK_MS)) {
    context.mcpReq.signal.throwIfAborted();
    const fresh = [...guard.held].filter((each) => each.isNavigation || (!earlier.has(each) && isAskedAbout(each)));
    // After one no, a page that tries again does not get to ask again.
    if (refusal) await guard.drop(fresh);
    else refusal = await guard.ask(context, fresh).catch((error: unknown) => error);
    const now = Date.now();
    if (fresh.length > 0 || guard.isBusy || tab.progress.isBusy) busyAt = now;
    if (now > Math.max(endedAt, busyAt) + QUIET_MS || now > endedAt + RESTLESS_MS) break;
  }
  if (refusal) throw refusal;
  return result;
}

/** Reads a page, unless its navigation is held, when it would never answer. */
export async function read<Result>(guard: Guard, reading: Promise<Result>): Promise<Result> {
  const { promise: stuck, reject } = Promise.withResolvers<never>();
  const timer = setInterval(() => {
    if (guard.held.values().some((each) => each.isNavigation)) reject(new Error("The page waits on a held request."));
  }, 1000);
  return Promise.race([reading, stuck]).finally(() => clearInterval(timer));
}
