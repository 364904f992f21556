/** How a user adds Relay's gateway to a harness that runs without Relay. */
export type McpConfig = (command: string[]) => { file: string; entry: string };

/** The longest that an adapter's tool may take. */
const TIMEOUT_SECONDS = 3600;
/** Codex gives an MCP server only the variables that are named. These locate Relay's data and the user's desktop. */
const VARIABLES = [
  ...["RELAY_DATA_DIR", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"],
  ...["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"],
];

export const codexMcpConfig: McpConfig = ([command, ...args]) => {
  const fields = Object.entries({ command, args, env_vars: VARIABLES, tool_timeout_sec: TIMEOUT_SECONDS });
  const lines = fields.map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return { file: "~/.codex/config.toml", entry: ["[mcp_servers.relay]", ...lines].join("\n") };
};

export const opencodeMcpConfig: McpConfig = (command) => ({
  file: "~/.config/opencode/opencode.json",
  entry: JSON.stringify({ mcp: { relay: { type: "local", command, timeout: TIMEOUT_SECONDS * 1000 } } }, null, 2),
});

export const claudeMcpConfig: McpConfig = ([command, ...args]) => ({
  file: "a project's .mcp.json",
  entry: JSON.stringify({ mcpServers: { relay: { command, args } } }, null, 2),
});
