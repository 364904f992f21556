import { lockCheckout, unlockCheckout } from "../../task/checkout.ts";
import type { Store } from "../../task/store.ts";
import { Baton } from "../../workspace/baton.ts";

interface Line {
  baton: Baton<symbol>;
  locked: Promise<void>;
  length: number;
}

/** Runs the turns of each checkout one at a time, and holds its lock only while there are any. */
export class Queue {
  private readonly lines = new Map<string, Line>();

  constructor(private readonly store: Store) {}

  async run<T>(checkout: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const line = this.lines.getOrInsertComputed(checkout, () => ({
      baton: new Baton(),
      locked: lockCheckout(this.store, checkout),
      length: 0,
    }));
    const place = Symbol();
    line.length++;
    let isLocked = false;
    try {
      await line.locked;
      isLocked = true;
      await line.baton.take(place, signal);
      return await work();
    } finally {
      line.baton.release(place);
      if (--line.length === 0) {
        this.lines.delete(checkout);
        // The refusal may have been for the sake of this very process, whose adapters run turns too.
        if (isLocked) unlockCheckout(this.store, checkout);
      }
    }
  }
}
