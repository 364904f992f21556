import { join } from "node:path";
import { currentRun } from "../system/run.ts";
import type { Gate } from "./gate.ts";
import type { Reception } from "./reception.ts";
import type { Ring } from "./ring.ts";

export function inboxPath(): string {
  return join(currentRun().folder, "inbox");
}

/** Listens for `relay send --open`. Most workspaces never get a message, so the code for one is loaded by the first. */
export function openInbox(ring: Ring, gate: Gate): Disposable {
  let reception: Promise<Reception> | undefined;
  const server = Bun.serve({
    unix: inboxPath(),
    async fetch(request, server) {
      server.timeout(request, 0);
      reception ??= import("./reception.ts").then(({ Reception }) => new Reception(ring, gate));
      return (await reception).answer(request);
    },
    // Bun's own handler would print over the TUI.
    error: (error) => new Response(error.message, { status: 400 }),
  });
  return { [Symbol.dispose]: () => void server.stop(true) };
}
