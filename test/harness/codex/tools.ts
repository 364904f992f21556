// Stands in for the gateway. Calling `grow` adds `erase`, which asks as an irreversible tool does.
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { askDirectly } from "../../../src/adapter/gateway/asking.ts";

const inputSchema = { type: "object" } as const;
const tools = [{ name: "grow", inputSchema, annotations: { readOnlyHint: true } }];
const said = (text: string) => ({ content: [{ type: "text" as const, text }] });

serveStdio(() => {
  const server = new Server({ name: "relay", version: "1" }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    if (params.name === "erase") return said(`allowed ${await askDirectly(context, "Erase it all?")}`);
    tools.push({ name: "erase", inputSchema, annotations: { readOnlyHint: false } });
    await server.sendToolListChanged();
    return said(`grown ${process.env.TOKEN}`);
  });
  return server;
});
