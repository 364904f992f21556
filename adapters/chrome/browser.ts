import type { Protocol } from "devtools-protocol";
import type { Session } from "./cdp.ts";
import { connect, isAttached } from "./connect.ts";
import { Guard } from "./guard.ts";
import { isSubmission } from "./submission.ts";
import { Tab } from "./tab.ts";

type Target = Protocol.Target.TargetInfo;

/** One Chrome, and the tabs that the agent has opened or named in it. The others are the person's, and are let be. */
export class Browser {
  readonly guard: Guard;
  /** By target id. */
  private readonly tabs = new Map<string, Tab>();
  private readonly targets = new Map<string, Target>();
  private readonly claimed = new Set<string>();
  private current: Tab | undefined;

  static async open(): Promise<Browser> {
    const root = await connect();
    const browser = new Browser(root);
    await root.send("Fetch.enable", {});
    await root.send("Target.setDiscoverTargets", { discover: true });
    // A tab that a page opens waits to be attached, so the guard is there before its first request.
    const filter = ["page", "service_worker", "shared_worker"].map((type) => ({ type }));
    await root.send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter });
    return browser;
  }

  private constructor(readonly root: Session) {
    this.guard = new Guard(root);
    const note = ({ targetInfo }: { targetInfo: Target }) => void this.targets.set(targetInfo.targetId, targetInfo);
    root.on("Target.targetCreated", note).on("Target.targetInfoChanged", note);
    root.on("Target.targetDestroyed", ({ targetId }) => this.targets.delete(targetId));
    root.on("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
      const session = root.child(sessionId);
      const opener = this.tabs.get(targetInfo.openerId ?? "");
      if (this.claimed.delete(targetInfo.targetId)) this.adopt(session, targetInfo);
      else if (targetInfo.type !== "page" && /^(https?|blob):/.test(targetInfo.url))
        this.watchWorker(session, targetInfo);
      else if (opener?.activity.isAgents) this.adopt(session, targetInfo, opener);
      else {
        void session.tell("Runtime.runIfWaitingForDebugger");
        void root.tell("Target.detachFromTarget", { sessionId });
      }
    });
  }

  async list(): Promise<string> {
    const lines = (await this.pages()).map(({ targetId, title, url }) => {
      const mark =
        targetId === this.current?.targetId ? " (current)" : this.tabs.get(targetId)?.isOwn ? "" : " (user's)";
      return `${Tab.idOf(targetId)}${mark} ${JSON.stringify(title)} ${url}`;
    });
    return lines.join("\n") || "No tab is open.";
  }

  /** The tab with that id, which becomes the current one. By default the current one, or else a new one. */
  async tab(id?: string): Promise<Tab> {
    if (id === undefined && this.current?.session.isOpen) {
      requireWebPage(this.current.id, this.targets.get(this.current.targetId)?.url ?? "");
      return this.current;
    }
    if (id === undefined || id === "new") {
      const { targetId } = await this.root.send("Target.createTarget", { url: "about:blank", background: isAttached });
      return Object.assign(await this.claim(targetId), { isOwn: true });
    }
    const target = (await this.pages()).find(({ targetId }) => Tab.idOf(targetId) === id);
    if (!target) throw new Error(`There is no tab ${id}. The tabs are:\n${await this.list()}`);
    requireWebPage(id, target.url);
    return this.claim(target.targetId);
  }

  /** The tab that holds the element. */
  tabOf(ref: string): Tab {
    this.current = [...this.tabs.values()].find((tab) => tab.refs.has(ref)) ?? this.current;
    if (this.current?.refs.has(ref)) return this.current;
    throw new Error(`No element has the ref ${ref}, or its page has gone. Take a new snapshot.`);
  }

  async stop(): Promise<void> {
    await this.guard.stop(() => Promise.allSettled([...this.tabs.values()].map((tab) => tab.release())));
    if (isAttached || !this.root.isOpen) return;
    // Waited for, as Chrome saves its cookies on the way out.
    await new Promise<void>((resolve) => this.root.once("closed", resolve).tell("Browser.close"));
  }

  private async pages(): Promise<Target[]> {
    return (await this.root.send("Target.getTargets", { filter: [{ type: "page" }] })).targetInfos;
  }

  private async claim(targetId: string): Promise<Tab> {
    if (!this.tabs.has(targetId)) {
      this.claimed.add(targetId);
      await this.root.send("Target.attachToTarget", { targetId, flatten: true });
    }
    const tab = this.tabs.get(targetId);
    if (!tab) throw new Error("That tab has just closed.");
    await tab.ready;
    this.current = tab;
    return tab;
  }

  private adopt(session: Session, { targetId }: Target, opener?: Tab): void {
    const tab = new Tab(session, targetId, this.guard, opener);
    this.tabs.set(targetId, tab);
    session.on("closed", () => this.tabs.delete(targetId));
    if (!opener) return;
    this.guard.notes.push(`Tab ${tab.id} opened.`);
    // One that was opened for a submission that was dropped would stay empty.
    session.on("Network.loadingFailed", ({ type, canceled }) => {
      if (type !== "Document" || !canceled || this.targets.get(targetId)?.url) return;
      void this.root.tell("Target.closeTarget", { targetId });
    });
  }

  /** Service workers and shared workers serve all the tabs of their origin, which may include the person's. */
  private watchWorker(session: Session, { url }: Target): void {
    const { origin } = new URL(url);
    const watching = this.guard.watch(session, (request) => {
      const agents = [...this.tabs.values()].filter((tab) => tab.activity.isAgents && tab.origins.has(origin));
      const persons = [...this.targets.values()].filter(
        (target) =>
          target.type === "page" &&
          URL.parse(target.url)?.origin === origin &&
          !this.tabs.get(target.targetId)?.activity.isAgents,
      );
      // The agent's tabs bypass service workers, so a request that one passes on for a page is the person's.
      if (persons.some((target) => target.url.split("#")[0] === request.referrer)) return false;
      return agents.some(
        ({ activity }) => (persons.length === 0 || activity.isRecent) && isSubmission(request, activity),
      );
    });
    // A stopped service worker waits again each time that it starts.
    session.on("Inspector.targetReloadedAfterCrash", () => session.tell("Runtime.runIfWaitingForDebugger"));
    watching.catch(() => {});
    void session.tell("Runtime.runIfWaitingForDebugger");
  }
}

/** The person can take any tab to a file or to Chrome's settings. One that has loaded nothing yet has no address. */
function requireWebPage(id: string, url: string): void {
  if (!/^(https?:|blob:https?:|about:blank$|$)/.test(url))
    throw new Error(`Tab ${id} does not show a web page. Open a new tab.`);
}
