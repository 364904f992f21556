import type { GatewayCommand } from "../harness.ts";
import { policyBarsServers } from "./settings.ts";

/** Longer than any tool may take. It overrides MCP_TOOL_TIMEOUT, and is a floor under the idle timeout too. */
const TIMEOUT_MS = 65 * 60_000;

/** Adds the gateway to the user's own MCP servers. Without `=`, the option would swallow a prompt that follows it. */
export function gatewayArgs(gateway: GatewayCommand | undefined): string[] {
  if (!gateway || policyBarsServers()) return [];
  const [command, ...args] = gateway.command;
  const relay = { command, args, env: gateway.env, timeout: TIMEOUT_MS };
  return [`--mcp-config=${JSON.stringify({ mcpServers: { relay } })}`];
}
