/** How a user adds Relay's gateway to a harness that runs without Relay. */
export type McpConfig = (command: string[]) => { file: string; entry: string };

/** The gateway times its own calls, which may take an hour after waiting for a person's yes. Harnesses allow less. */
export const TOOL_TIMEOUT_SECONDS = 24 * 3600;
/** On the 2026 revision, a client has to subscribe to changes of the tool list, and Codex 0.177 never does. */
export const CODEX_REVISION = { CODEX_MCP_PROTOCOL_VERSION: "2025-06-18" };
/** Codex gives an MCP server only the variables that are named. These locate data, sessions and the user's desktop. */
const VARIABLES = [
  ...["RELAY_DATA_DIR", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"],
  ...["CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"],
  ...["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"],
];

export const codexMcpConfig: McpConfig = ([command, ...args]) => {
  const env = Object.entries(CODEX_REVISION).map(([name, value]) => [`env.${name}`, value]);
  const fields = Object.entries({ command, args, env_vars: VARIABLES, tool_timeout_sec: TOOL_TIMEOUT_SECONDS });
  const lines = [...fields, ...env].map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  // A second `[features]` table would break a file that has one.
  const advice = "# For new adapters to arrive with no restart, run: codex features enable mcp_tool_list_changed";
  return { file: "~/.codex/config.toml", entry: [advice, "[mcp_servers.relay]", ...lines].join("\n") };
};

export const opencodeMcpConfig: McpConfig = (command) => ({
  file: "~/.config/opencode/opencode.json",
  entry: JSON.stringify({ mcp: { relay: { type: "local", command, timeout: TOOL_TIMEOUT_SECONDS * 1000 } } }, null, 2),
});

export const claudeMcpConfig: McpConfig = ([command, ...args]) => ({
  file: "a project's .mcp.json",
  entry: JSON.stringify({ mcpServers: { relay: { command, args, timeout: TOOL_TIMEOUT_SECONDS * 1000 } } }, null, 2),
});
