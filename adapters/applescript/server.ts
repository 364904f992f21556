import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { reply } from "relay/adapter";
import * as z from "zod";
import { runScript, scriptArgument } from "../shared/osascript.ts";
import { readDictionary } from "./dictionary.ts";
import { screenshot } from "./screenshot.ts";
import { openApplications } from "./workspace.ts";

const lookup = z.object({
  application: scriptArgument.min(1).describe("Its name, or its bundle id"),
  query: z.string().default("").describe("Keeps only the entries that hold this"),
});

const script = z.object({
  script: z.string().min(1).max(100_000),
  language: z.enum(["AppleScript", "JavaScript"]).default("AppleScript"),
  args: z.array(scriptArgument).max(32).default([]),
  seconds: z.number().min(0.1).max(600).default(30).describe("After this long, the script is killed"),
});

const display = z.object({ display: z.int().min(1).max(16).default(1).describe("1 is the main display") });

serveStdio(() => {
  const server = new McpServer({ name: "applescript", version: "1" });

  server.registerTool("front", {}, async ({ mcpReq }) => reply(await openApplications(mcpReq.signal)));

  server.registerTool("dictionary", { inputSchema: lookup }, async ({ application, query }, { mcpReq }) =>
    reply(await readDictionary(application, query, mcpReq.signal)),
  );

  server.registerTool("run", { inputSchema: script }, async ({ script, ...options }, { mcpReq }) =>
    reply((await runScript(script, { ...options, signal: mcpReq.signal })) || "It ran, and returned nothing."),
  );

  server.registerTool("screenshot", { inputSchema: display }, async ({ display }, { mcpReq }) =>
    reply("Captured.", await screenshot(display, mcpReq.signal)),
  );

  return server;
});
