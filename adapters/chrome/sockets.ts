import * as z from "zod";
import type { Session } from "./cdp.ts";
import type { Guard, Judge } from "./guard.ts";

const BINDING = "__relayMessage";
const message = z.object({ id: z.int(), url: z.string(), body: z.string() });

/** Chrome cannot stop a socket's message, so this script makes `send` wait for the guard. */
export const WRAP_SOCKETS = `(${wrapSockets})(${BINDING})`;

/** The guard's end of `WRAP_SOCKETS`, in one target. */
export class Sockets {
  private readonly contexts = new Set<number>();

  constructor(
    private readonly session: Session,
    guard: Guard,
    isSubmission: Judge,
  ) {
    session.on("Runtime.executionContextCreated", ({ context }) => this.contexts.add(context.id));
    session.on("Runtime.executionContextsCleared", () => this.contexts.clear());
    session.on("Runtime.bindingCalled", ({ name, payload, executionContextId: contextId }) => {
      // The page can call the binding too, with anything.
      const data = name === BINDING && message.safeParse(Bun.JSONL.parseChunk(payload).values[0]).data;
      if (!data) return;
      const decide = (isSent: boolean) =>
        session.send("Runtime.evaluate", { expression: `${BINDING}.decide(${data.id}, ${isSent})`, contextId });
      const send = () => decide(true).then(() => "handed to the socket");
      const drop = () => decide(false).catch(() => {});
      const request = { method: "MESSAGE", url: data.url, body: data.body, isNavigation: false, send, drop };
      void guard.judge(request, isSubmission, () => send().catch(() => {}));
    });
    void session.tell("Runtime.addBinding", { name: BINDING });
  }

  release(): Promise<unknown> {
    const unwrap = (contextId: number) =>
      this.session.tell("Runtime.evaluate", { expression: `${BINDING}.unwrap()`, contextId });
    return Promise.all([...this.contexts].map(unwrap));
  }
}

interface Binding {
  (payload: string): void;
  decide?(id: number, isSent: boolean): void;
  unwrap?(): void;
}

/** Runs in the page. */
function wrapSockets(binding: Binding): void {
  if (binding.decide) return;
  const verdicts = new Map<number, (isSent: boolean) => void>();
  const queues = new WeakMap<object, Promise<unknown>>();
  const originals: [object, object][] = [];
  let lastId = 0;
  // A socket's messages and its closing keep their order, so one that is held holds up the rest.
  const enqueue = (socket: object, step: () => unknown) =>
    queues.set(socket, Promise.allSettled([queues.get(socket)]).then(step));

  for (const { prototype } of [globalThis.WebSocket, globalThis.RTCDataChannel].filter(Boolean)) {
    const { send, close } = prototype;
    originals.push([prototype, { send, close }]);
    prototype.send = function (this: WebSocket | RTCDataChannel, data: unknown) {
      const id = ++lastId;
      const isBytes = data instanceof ArrayBuffer || ArrayBuffer.isView(data);
      // The page may reuse its buffer.
      const copy = isBytes ? structuredClone(data) : data;
      const verdict = new Promise<boolean>((resolve) => verdicts.set(id, resolve));
      enqueue(this, async () => (await verdict) && Reflect.apply(send, this, [copy]));
      const body = isBytes ? new TextDecoder().decode(data as BufferSource) : String(data);
      binding(JSON.stringify({ id, url: "url" in this ? this.url : "a peer", body }));
    };
    prototype.close = function (...args: unknown[]) {
      enqueue(this, () => Reflect.apply(close, this, args));
    };
  }
  binding.decide = (id, isSent) => {
    verdicts.get(id)?.(isSent);
    verdicts.delete(id);
  };
  binding.unwrap = () => {
    for (const [prototype, methods] of originals) Object.assign(prototype, methods);
    for (const verdict of verdicts.values()) verdict(false);
    binding.decide = undefined;
  };
}
