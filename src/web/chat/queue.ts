import { holderOf, waitForCheckout } from "../../task/checkout.ts";
import type { Store } from "../../task/store.ts";
import { Baton } from "../../workspace/baton.ts";

interface Line {
  baton: Baton<symbol>;
  lock?: Disposable;
  length: number;
}

/** Runs the turns of each checkout one at a time, and holds its lock only while there are any. */
export class Queue {
  private readonly lines = new Map<string, Line>();

  constructor(private readonly store: Store) {}

  /** `onWait` says that the work is first in line, behind an adapter's turn or another Relay. */
  async run<T>(checkout: string, signal: AbortSignal, onWait: () => void, work: () => Promise<T>): Promise<T> {
    const line = this.lines.getOrInsertComputed(checkout, () => ({ baton: new Baton(), length: 0 }));
    const place = Symbol();
    line.length++;
    try {
      await line.baton.take(place, signal);
      if (!line.lock && holderOf(this.store, checkout)) onWait();
      line.lock ??= await waitForCheckout(this.store, checkout, signal);
      return await work();
    } finally {
      line.baton.release(place);
      if (--line.length === 0) {
        this.lines.delete(checkout);
        line.lock?.[Symbol.dispose]();
      }
    }
  }
}
