import type { Session } from "./cdp.ts";

/** For how long after an action the page's doings are put down to it. */
const RECENT_MS = 5000;
/** The agent's own input may be reported a moment after its action has ended. */
const ECHO_MS = 250;

/** Who is operating a tab, and what the agent has done there. */
export class Activity {
  /** From the agent's action until the person next clicks or types in the tab. Only then does the guard apply. */
  isAgents: boolean;
  /** The names and values of the fields that the agent has filled in this page. */
  readonly entries: { name: string; values: string[] }[];
  /** By address: whether it was a form that asked to go there. */
  readonly navigations: Map<string, boolean>;
  private endedAt: number;
  private running = 0;

  /** A tab that a page opens carries on its opener's action. */
  constructor(opener?: Activity) {
    this.isAgents = opener !== undefined;
    this.entries = [...(opener?.entries ?? [])];
    this.navigations = opener?.navigations ?? new Map();
    this.endedAt = opener ? Date.now() : 0;
  }

  get isRecent(): boolean {
    return this.running > 0 || Date.now() - this.endedAt < RECENT_MS;
  }

  async during<Result>(action: () => Promise<Result>): Promise<Result> {
    this.isAgents = true;
    this.running++;
    return action().finally(() => {
      this.running--;
      this.endedAt = Date.now();
    });
  }

  noteInput(at: number): void {
    if (this.running === 0 && at > this.endedAt + ECHO_MS) this.isAgents = false;
  }

  watchNavigations(session: Session): void {
    session.on("Page.frameRequestedNavigation", ({ url, reason }) =>
      this.noteNavigation(url, reason.startsWith("formSubmission")),
    );
    // The page has no word on those that start in the browser: by its buttons, or in the person's address bar.
    session.on("Page.frameStartedNavigating", ({ url, navigationType }) => {
      if (/^(history|reload)/.test(navigationType)) this.noteNavigation(url, false);
    });
    session.on("Network.requestWillBeSent", ({ type, hasUserGesture, request: { url } }) => {
      const isPersons = type === "Document" && hasUserGesture && !this.isRecent;
      if (isPersons && !this.navigations.has(url)) this.noteNavigation(url, false);
    });
  }

  noteNavigation(url: string, isByForm: boolean): void {
    this.navigations.set(url.replace(/#.*/s, ""), isByForm);
  }
}
