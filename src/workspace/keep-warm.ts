import type { Seat } from "./seat.ts";

/** Stops a hidden harness that has been idle for long enough, unless it holds something of the user's. */
export class KeepWarm {
  private readonly timers = new Map<Seat, Timer>();

  constructor(
    private readonly milliseconds: number,
    private readonly isInUse: (seat: Seat) => boolean,
    private readonly stop: (seat: Seat) => void,
  ) {}

  /** Starts the seat's idle time again. Call it whenever the seat may have gone into or out of use. */
  touch(seat: Seat): void {
    clearTimeout(this.timers.get(seat));
    this.timers.delete(seat);
    if (!seat.isStopped) this.timers.set(seat, setTimeout(() => this.expire(seat), this.milliseconds).unref());
  }

  private async expire(seat: Seat): Promise<void> {
    this.timers.delete(seat);
    if (this.isInUse(seat)) return;
    const isEmpty = await seat.follower
      .caughtUp()
      .then(() => seat.draft())
      .then(
        (draft) => draft === "",
        () => false,
      );
    if (isEmpty && !this.isInUse(seat) && !this.timers.has(seat)) this.stop(seat);
  }
}
