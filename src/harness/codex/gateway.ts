import type { GatewayCommand } from "../harness.ts";
import { CODEX_REVISION, TOOL_TIMEOUT_SECONDS } from "../mcp-config.ts";

/**
 * The settings that attach Relay's MCP server to one thread. They go down the pipe, so no command line shows its
 * environment, and key by key, so the user's approval settings for a server called `relay` still count.
 */
export function gatewayConfig(gateway: GatewayCommand | undefined): Record<string, unknown> {
  if (!gateway) return {};
  const [command, ...args] = gateway.command;
  return {
    "mcp_servers.relay.command": command,
    "mcp_servers.relay.args": args,
    "mcp_servers.relay.env": { ...gateway.env, ...CODEX_REVISION },
    // Codex would pass on only a few, and a harness that the gateway starts needs its home and its sign-in.
    "mcp_servers.relay.env_vars": Object.keys(process.env),
    "mcp_servers.relay.tool_timeout_sec": TOOL_TIMEOUT_SECONDS,
    // Without this feature, Codex 0.177 keeps a server's first list of tools.
    "features.mcp_tool_list_changed": true,
    suppress_unstable_features_warning: true,
  };
}
