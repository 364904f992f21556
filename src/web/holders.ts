import { isAlive } from "../system/process-id.ts";
import { checkoutOf, HOLDER_POLL_MS, holderOf } from "../task/checkout.ts";
import type { Site } from "./site.ts";

/**
 * The result gives the pid of the terminal that holds a directory's checkout. Whatever holder it meets is followed
 * until it ends, since that writes nothing to the store. The pages are then told to look again.
 */
export function terminalFinder({ store, hub }: Site): (directory: string) => number | undefined {
  const followed = new Set<number>();
  return (directory) => {
    const holder = holderOf(store, checkoutOf(directory));
    if (!holder || holder.pid === process.pid) return undefined;
    if (!followed.has(holder.pid)) {
      followed.add(holder.pid);
      const timer = setInterval(() => {
        if (isAlive(holder)) return;
        clearInterval(timer);
        followed.delete(holder.pid);
        hub.touch("tasks");
      }, HOLDER_POLL_MS).unref();
    }
    return holder.isTerminal ? holder.pid : undefined;
  };
}
