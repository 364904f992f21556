import type { Session } from "./cdp.ts";

/** A page that takes longer over a task, or a server over a script's request, is not waited for. */
const PATIENCE_MS = 2000;

/** Whether a tab's page is still loading, fetching what it will show, or rendering it. */
export class Progress {
  private isLoading = false;
  private readonly pending = new Set<unknown>();

  constructor(
    private readonly session: Session,
    mainFrame: string,
  ) {
    session.on("Page.frameStartedLoading", ({ frameId }) => {
      if (frameId === mainFrame) this.isLoading = true;
    });
    session.on("Page.frameStoppedLoading", ({ frameId }) => {
      if (frameId !== mainFrame) return;
      this.isLoading = false;
      void this.awaitRendering();
    });
    session.on("Network.requestWillBeSent", ({ requestId, type, request }) => {
      if (request.method !== "GET" || (type !== "Fetch" && type !== "XHR")) return;
      this.pending.add(requestId);
      setTimeout(() => this.pending.delete(requestId), PATIENCE_MS).unref();
    });
    const finish = ({ requestId }: { requestId: string }) => this.pending.delete(requestId) && this.awaitRendering();
    session.on("Network.loadingFinished", finish).on("Network.loadingFailed", finish);
  }

  get isBusy(): boolean {
    return this.session.isOpen && (this.isLoading || this.pending.size > 0);
  }

  private async awaitRendering(): Promise<void> {
    const rendering = catchUp(this.session, "requestIdleCallback");
    this.pending.add(rendering);
    await rendering;
    this.pending.delete(rendering);
  }
}

/** Waits until a frame has run its pending tasks, and so has announced whatever they send. */
export function catchUp(session: Session, scheduler = "setTimeout"): Promise<unknown> {
  const expression = `new Promise((resolve) => ${scheduler}(() => resolve()))`;
  const running = session.tell("Runtime.evaluate", { expression, awaitPromise: true });
  return Promise.race([running, Bun.sleep(PATIENCE_MS)]);
}
