import { applyChange, type Change, type Live, NOTHING_LIVE, type Subject } from "./live.ts";

/** A page that is this many changes behind has stalled. It is cut off, and gets the whole state when it reconnects. */
const MOST_UNSENT = 10_000;

/** Holds what is live, and tells every page of each change, as Server-Sent Events. */
export class Hub {
  live: Live = NOTHING_LIVE;
  private readonly pages = new Set<ReadableStreamDefaultController<string>>();

  publish(change: Change): void {
    this.live = applyChange(this.live, change);
    const event = eventOf(change);
    for (const page of this.pages) {
      if ((page.desiredSize ?? 0) > -MOST_UNSENT) page.enqueue(event);
      else if (this.pages.delete(page)) page.close();
    }
  }

  set(values: Partial<Live>): void {
    this.publish({ type: "set", values });
  }

  /** Has the pages read something again. */
  touch(subject: Subject): void {
    const { revisions } = this.live;
    this.set({ revisions: { ...revisions, [subject]: revisions[subject] + 1 } });
  }

  subscribe(): Response {
    let page: ReadableStreamDefaultController<string>;
    const events = new ReadableStream<string>({
      start: (controller) => {
        page = controller;
        page.enqueue(eventOf({ type: "set", values: this.live }));
        this.pages.add(page);
      },
      cancel: () => void this.pages.delete(page),
    });
    return new Response(events, { headers: { "Content-Type": "text/event-stream" } });
  }
}

function eventOf(change: Change): string {
  return `data: ${JSON.stringify(change)}\n\n`;
}
