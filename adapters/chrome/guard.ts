import type { ServerContext } from "@modelcontextprotocol/server";
import type { Protocol } from "devtools-protocol";
import { confirm } from "relay/adapter";
import type { Session } from "./cdp.ts";
import { type Outgoing, spellings } from "./submission.ts";

export type Judge = (request: Outgoing) => boolean | undefined;

export interface Held extends Outgoing {
  /** Resolves to what came of it. */
  send(): Promise<string>;
  drop(): Promise<unknown>;
}

/** A page's word on who or what caused a request travels apart from it, and may come later. */
const WORD_MS = 60;
const LAST_WORD_MS = 600;
/** A request that nobody is asked about in this time is dropped. */
const HOLD_MS = 60_000;
/** How long a request that a page has announced may take to reach the guard. */
const TRANSIT_MS = 2000;
const ANSWER_MS = 10_000;
const MAX_PER_QUESTION = 10;
const EXCERPT = 600;

/** Holds back each submission until a person says yes. Nothing else lets one go. */
export class Guard {
  /** What the agent should hear of in the next result. */
  readonly notes: string[] = [];
  /** Passwords that the agent has typed, which a question does not show. */
  readonly secrets = new Set<string>();
  readonly held = new Set<Held>();
  private judging = 0;
  private readonly announced = new Set<string>();
  private readonly arrived = new Set<string>();
  /** By the id of a frame or a worker. Those that are not here are the person's. */
  private readonly judges = new Map<string, Judge>();
  /** By request: who waits for its outcome. */
  private readonly outcomes = new Map<string, (outcome: string) => void>();
  private isStopping = false;

  /** Requests are held in the browser's own session. One that a tab's session held would be sent as the tab closed. */
  constructor(private readonly root: Session) {
    root.on("Fetch.requestPaused", (event) => this.onPaused(event));
  }

  /** Whether a request is on its way to being held. */
  get isBusy(): boolean {
    return this.judging > 0 || !this.announced.isSubsetOf(this.arrived);
  }

  /** A request passes its target's session first, which is how the guard knows whose it is. */
  watch(session: Session, isSubmission: Judge): Promise<unknown> {
    session.on("Fetch.requestPaused", ({ requestId, frameId }) => {
      this.judges.set(frameId, isSubmission);
      void session.tell("Fetch.continueRequest", { requestId });
    });
    session.on("Network.requestWillBeSent", ({ requestId, request }) => {
      if (request.method !== "GET") remember(this.announced, requestId, TRANSIT_MS);
    });
    session.on("Network.loadingFailed", ({ requestId }) => this.announced.delete(requestId));
    // For a frame whose first request comes after its session has ended.
    session.on("Runtime.executionContextCreated", ({ context: { auxData } }) => {
      if (auxData?.frameId) this.judges.set(auxData.frameId, isSubmission);
    });
    return session.send("Fetch.enable", {});
  }

  async judge(request: Held, isSubmission: Judge, pass: () => unknown): Promise<void> {
    if (isSubmission(request) === false) return void pass();
    if (this.isStopping) return void request.drop();
    this.judging++;
    const deadline = Date.now() + LAST_WORD_MS;
    do await Bun.sleep(WORD_MS);
    while (isSubmission(request) === undefined && Date.now() < deadline);
    this.judging--;
    // One that is still in doubt is held.
    if (isSubmission(request) === false) return void pass();
    if (this.isStopping) return void request.drop();
    this.held.add(request);
    setTimeout(() => this.held.has(request) && this.drop([request]), HOLD_MS).unref();
  }

  /** Puts requests to a person, and sends them on a yes. Otherwise drops them all, and throws. */
  async ask(context: ServerContext, requests: Held[]): Promise<void> {
    for (const request of requests) this.held.delete(request);
    for (let start = 0; start < requests.length; start += MAX_PER_QUESTION) {
      const batch = requests.slice(start, start + MAX_PER_QUESTION);
      const question = `Let the page send this?\n${batch.map((request) => this.describe(request)).join("\n")}`;
      await confirm(context, "submit", question).catch(async (refusal: unknown) => {
        await this.drop(requests.slice(start));
        throw refusal;
      });
      const send = async (request: Held) => {
        const outcome = await request.send().catch(() => undefined);
        this.notes.push(outcome ? `Sent ${title(request)}: ${outcome}.` : `The page withdrew ${title(request)}.`);
      };
      await Promise.all(batch.map(send));
    }
  }

  async drop(requests = [...this.held]): Promise<void> {
    for (const request of requests) this.held.delete(request);
    if (requests.length > 0) this.notes.push(`Not sent: ${titles(requests)}.`);
    await Promise.all(requests.map((request) => request.drop()));
  }

  /** Chrome sends whatever is still stopped when the connection ends. */
  async stop(lastWork: () => Promise<unknown>): Promise<void> {
    this.isStopping = true;
    await this.drop();
    await lastWork();
    do await Bun.sleep(WORD_MS);
    while (this.isBusy);
    // Its answer shows that Chrome has dealt with the drops before it.
    await this.root.tell("Browser.getVersion");
  }

  /** What has happened since the last result, and what is still held. */
  report(): string[] {
    const held = this.held.size > 0 ? [`Held, not sent: ${titles([...this.held])}. chrome_held asks the user.`] : [];
    return [...new Set(this.notes.splice(0).slice(-20)), ...held];
  }

  private onPaused(event: Protocol.Fetch.RequestPausedEvent): void {
    const { root, outcomes } = this;
    const { requestId, frameId, responseStatusCode: status, responseErrorReason: failure } = event;
    const pass = () => root.tell("Fetch.continueRequest", { requestId });
    const isSubmission = this.judges.get(frameId);
    if (event.networkId) remember(this.arrived, event.networkId, 2 * TRANSIT_MS);
    outcomes.get(requestId)?.(status ? `answered ${status}` : `failed (${failure})`);
    // An answer or a redirect follows a request that has been judged.
    if (!isSubmission || status || failure || event.redirectedRequestId) return void pass();
    const send = async () => {
      const outcome = new Promise<string>((resolve) => outcomes.set(requestId, resolve));
      await root.send("Fetch.continueRequest", { requestId, interceptResponse: true });
      const patience = Bun.sleep(ANSWER_MS).then(() => "no answer yet");
      return Promise.race([outcome, patience]).finally(() => outcomes.delete(requestId));
    };
    // Any other reason would replace the page, and what was typed into it, with an error page.
    const drop = () => root.tell("Fetch.failRequest", { requestId, errorReason: "Aborted" });
    void this.judge({ ...outgoing(event), send, drop }, isSubmission, pass);
  }

  private describe({ method, url, body }: Held): string {
    const hidden = [...this.secrets].flatMap(spellings);
    const show = (text: string) => {
      const shown = hidden.reduce((rest, secret) => rest.replaceAll(secret, "•••"), text).replace(/\s+/g, " ");
      return shown.length > EXCERPT ? `${shown.slice(0, EXCERPT)}… (${shown.length} characters)` : shown;
    };
    const { origin, pathname, search } = URL.parse(url) ?? { origin: url, pathname: "", search: "" };
    return `${method} ${origin}${pathname}${show(search)}${body && `\n  ${show(body)}`}`;
  }
}

function remember(ids: Set<string>, id: string, ms: number): void {
  ids.add(id);
  setTimeout(() => ids.delete(id), ms).unref();
}

function outgoing({ request, resourceType }: Protocol.Fetch.RequestPausedEvent): Outgoing {
  const { method, url, headers, hasPostData, postDataEntries = hasPostData ? [{}] : [] } = request;
  const body = postDataEntries.map(({ bytes }) => (bytes ? Buffer.from(bytes, "base64").toString() : "(a file)"));
  return { method, url, body: body.join(""), isNavigation: resourceType === "Document", referrer: headers.Referer };
}

function title({ method, url }: Outgoing): string {
  return `${method} ${url.replace(/\?.*/s, "").slice(0, 200)}`;
}

function titles(requests: Outgoing[]): string {
  const [first, ...others] = [...new Set(requests.map(title))];
  return [first, ...others.slice(0, 4), ...(others.length > 4 ? [`${others.length - 4} more`] : [])].join(", ");
}
