import type { Session } from "./cdp.ts";

/** The adapter's scripts run in a world of this name, which shares the page's DOM and none of its variables. */
export const WORLD = "relay";

/** One DOM node, by Chrome's own id for it. No selector is involved, so no look-alike can take its place. */
export class Element {
  private objectId: string | undefined;

  constructor(
    readonly ref: string,
    readonly session: Session,
    readonly frameId: string,
    readonly backendNodeId: number,
  ) {}

  /** Runs a function in the page. It travels as text, so it can use nothing but its arguments. */
  async run<Args extends unknown[], Result>(
    script: (element: HTMLElement, ...args: Args) => Result,
    ...args: Args
  ): Promise<Awaited<Result>> {
    const gone = () => {
      throw new Error(`${this.ref} is no longer on the page. Take a new snapshot.`);
    };
    this.objectId ??= await this.resolve().catch(gone);
    const { result, exceptionDetails } = await this.session
      .send("Runtime.callFunctionOn", {
        objectId: this.objectId,
        functionDeclaration: `async function (...args) { return this.isConnected && [await (${script})(this, ...args)] }`,
        arguments: args.map((value) => ({ value })),
        returnByValue: true,
        awaitPromise: true,
      })
      .catch(gone);
    const complaint = exceptionDetails?.exception?.description?.split("\n")[0]?.replace("Error: ", "");
    if (exceptionDetails) throw new Error(`${this.ref}: ${complaint}`);
    return result.value ? result.value[0] : gone();
  }

  private async resolve(): Promise<string | undefined> {
    const { session, frameId, backendNodeId } = this;
    const { executionContextId } = await session.send("Page.createIsolatedWorld", { frameId, worldName: WORLD });
    return (await session.send("DOM.resolveNode", { backendNodeId, executionContextId })).object.objectId;
  }
}

/** Counts across tabs and pages, so an old ref never comes to mean another element. */
let lastRef = 0;

/** The elements of a tab that have been given a ref. */
export class Refs {
  private readonly byNode = new Map<string, Element>();
  private readonly byRef = new Map<string, Element>();

  refer(session: Session, frameId: string, backendNodeId: number): string {
    const create = () => new Element(`e${++lastRef}`, session, frameId, backendNodeId);
    const element = this.byNode.getOrInsertComputed(`${session.id} ${frameId} ${backendNodeId}`, create);
    this.byRef.set(element.ref, element);
    return element.ref;
  }

  has(ref: string): boolean {
    return this.byRef.has(ref);
  }

  get(ref: string): Element {
    const element = this.byRef.get(ref);
    if (!element) throw new Error(`No element of this page has the ref ${ref}. Take a new snapshot.`);
    return element;
  }

  /** Of one frame, or of all. Chrome reuses its ids once a frame has moved to another process. */
  forget(frameId?: string): void {
    for (const [key, element] of this.byNode) {
      if (frameId !== undefined && element.frameId !== frameId) continue;
      this.byNode.delete(key);
      this.byRef.delete(element.ref);
    }
  }
}
