import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { onStop, reply, settings } from "relay/adapter";
import { lastMessageId, openChatDb } from "../shared/chat-db.ts";
import { Listener } from "./listen.ts";
import { readSetup } from "./setup.ts";
import { note, save, state } from "./state.ts";

let listener: Listener | undefined;
let setupProblem: string | undefined;

// Relay restarts this process after a crash, and whenever a setting changes.
try {
  if (state.isOn) listener = new Listener(readSetup());
} catch (error) {
  setupProblem = String(error);
}
onStop(() => listener?.[Symbol.asyncDispose]());

function start(): void {
  if (listener) return;
  const setup = readSetup();
  using db = openChatDb();
  save({ isOn: true, cursor: lastMessageId(db) });
  listener = new Listener(setup);
  setupProblem = undefined;
}

async function stop(): Promise<void> {
  save({ isOn: false });
  await listener?.[Symbol.asyncDispose]();
  listener = undefined;
  setupProblem = undefined;
  if (state.current) note(state.current.id, "interrupted by stop", { current: undefined });
}

function status() {
  return reply({
    isListening: listener !== undefined,
    until: listener && "it is stopped, or the last `relay mcp` ends",
    problem: setupProblem ?? listener?.problem,
    answering: state.current?.id,
    recent: state.recent,
    settings,
  });
}

serveStdio(() => {
  const server = new McpServer({ name: "imessage-listener", version: "1" });
  server.registerTool("start", {}, () => {
    start();
    return status();
  });
  server.registerTool("stop", {}, () => stop().then(status));
  server.registerTool("status", {}, status);
  return server;
});
