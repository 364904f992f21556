import { EventEmitter } from "node:events";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

/** The Chrome DevTools Protocol, spoken to one target: the browser, a tab, a frame in another process, or a worker. */
export class Session extends EventEmitter<Events & { closed: [] }> {
  isOpen = true;
  private readonly pending = new Map<number, PromiseWithResolvers<never>>();

  constructor(
    private readonly connection: Connection,
    readonly id?: string,
  ) {
    super();
  }

  send<Method extends keyof Commands>(
    method: Method,
    ...[params]: Commands[Method]["paramsType"]
  ): Promise<Commands[Method]["returnType"]> {
    if (!this.isOpen) return Promise.reject(new Error(CLOSED));
    const answer = Promise.withResolvers<never>();
    this.pending.set(this.connection.post({ method, params, sessionId: this.id }), answer);
    return answer.promise;
  }

  /** For a command whose only way to fail is that its target has gone. */
  tell<Method extends keyof Commands>(method: Method, ...params: Commands[Method]["paramsType"]): Promise<unknown> {
    return this.send(method, ...params).catch(() => {});
  }

  child(id: string): Session {
    return this.connection.session(id);
  }

  receive({ id, method, params, result, error }: Message): void {
    if (id === undefined) return void this.emit(method, params);
    if (error) this.pending.get(id)?.reject(new Error(`Chrome answered: ${error.message}.`));
    else this.pending.get(id)?.resolve(result);
    this.pending.delete(id);
  }

  close(): void {
    this.isOpen = false;
    for (const { reject } of this.pending.values()) reject(new Error(CLOSED));
    this.emit("closed");
  }
}

const CLOSED = "The tab, its frame or the browser has closed. List the tabs to go on.";

interface Message {
  id?: number;
  sessionId?: string;
  method: string;
  params: { sessionId: string };
  result: never;
  error?: { message: string };
}

/** Carries every session over one pipe or socket. */
export class Connection {
  readonly root = new Session(this);
  private readonly sessions = new Map<string | undefined, Session>([[undefined, this.root]]);
  private lastId = 0;

  constructor(private readonly write: (text: string) => void) {}

  post(message: object): number {
    this.write(JSON.stringify({ id: ++this.lastId, ...message }));
    return this.lastId;
  }

  session(id: string): Session {
    return this.sessions.getOrInsertComputed(id, () => new Session(this, id));
  }

  receive(text: string): void {
    const message: Message = JSON.parse(text);
    this.sessions.get(message.sessionId)?.receive(message);
    if (message.method !== "Target.detachedFromTarget") return;
    this.sessions.get(message.params.sessionId)?.close();
    this.sessions.delete(message.params.sessionId);
  }

  close(): void {
    for (const session of this.sessions.values()) session.close();
    this.sessions.clear();
  }
}
