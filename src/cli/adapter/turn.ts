import type { TurnRunner } from "../../adapter/run/services.ts";

/** Loaded on demand, as few adapters start turns and the gateway's start is timed. */
export const runTurn: TurnRunner = async (request, signal) =>
  (await import("./queued-turn.ts")).runQueuedTurn(request, signal);
