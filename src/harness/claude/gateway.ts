import type { GatewayCommand } from "../harness.ts";
import { TOOL_TIMEOUT_SECONDS } from "../mcp-config.ts";
import { policyBarsServers } from "./settings.ts";

/** Adds the gateway to the user's own MCP servers. Without `=`, the option would swallow a prompt that follows it. */
export function gatewayArgs(gateway: GatewayCommand | undefined): string[] {
  if (!gateway || policyBarsServers()) return [];
  const [command, ...args] = gateway.command;
  // The timeout overrides MCP_TOOL_TIMEOUT, and is a floor under the idle timeout too.
  const relay = { command, args, env: gateway.env, timeout: TOOL_TIMEOUT_SECONDS * 1000 };
  return [`--mcp-config=${JSON.stringify({ mcpServers: { relay } })}`];
}
