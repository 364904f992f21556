import { once } from "node:events";
import { connect, createServer, type ListenOptions, type NetConnectOpts, type Server } from "node:net";
import { type Duplex, pipeline } from "node:stream";

/** Passes each connection to one address on to another. Two of these carry a port across a sandbox's wall. */
export async function forward(from: ListenOptions, to: NetConnectOpts): Promise<Server> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    splice(socket, connect({ ...to, allowHalfOpen: true, noDelay: true })),
  );
  await once(server.listen(from), "listening");
  return server;
}

export function splice(a: Duplex, b: Duplex): void {
  // A failure destroys both ends, which is how each side hears of it.
  pipeline(a, b, a, () => {});
}
