import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { GatewayCommand } from "../../harness.ts";
import { parseConfig } from "../config.ts";
import { launchFolder } from "../folder.ts";
import source from "./bridge.ts" with { type: "text" };

export type AskPerson = (question: string, signal: AbortSignal) => Promise<boolean>;

/** It bounds a silence, not a call: OpenCode starts it anew at each of the gateway's reports of progress. */
const SILENCE_MS = 60_000;

/**
 * Gives the variable that adds the gateway to one server's configuration.
 * OpenCode 1.19 has no MCP elicitation, so a bridge stands between the two and brings the questions to `ask`.
 */
export function attachGateway(scope: AsyncDisposableStack, gateway: GatewayCommand, ask: AskPerson): NodeJS.ProcessEnv {
  const folder = launchFolder(scope);
  const bridge = join(folder, "bridge.ts");
  const socket = join(folder, "s");
  writeFileSync(bridge, String(source), { mode: 0o600 });
  // An OpenCode that the gateway starts must not inherit this one's gateway.
  const { OPENCODE_CONFIG_CONTENT = "" } = process.env;
  const env = { OPENCODE_CONFIG_CONTENT, ...gateway.env };
  writeFileSync(join(folder, "gateway.json"), JSON.stringify({ ...gateway, env, socket }), { mode: 0o600 });
  // Whoever reaches this socket can put a question, but never answer one.
  const listener = Bun.serve({
    unix: socket,
    development: false,
    async fetch(request, server) {
      server.timeout(request, 0);
      return Response.json(await ask(await request.text(), request.signal).catch(() => false));
    },
  });
  scope.defer(() => void listener.stop(true));

  const relay = {
    type: "local",
    // Relay's own executable, as plain Bun, without the project's `.env` and `bunfig.toml`.
    command: [process.execPath, "--no-env-file", "--config=/dev/null", bridge],
    environment: { BUN_BE_BUN: "1" },
    timeout: SILENCE_MS,
  };
  const own = parseConfig(OPENCODE_CONFIG_CONTENT, "OPENCODE_CONFIG_CONTENT");
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...own, mcp: { ...Object(own.mcp), relay } }) };
}
