// Stands in for the gateway. Calling `grow` takes a while and adds `erase`, which asks as an irreversible tool does.
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { RoundTrips } from "../../../src/adapter/gateway/asking.ts";

const inputSchema = { type: "object" } as const;
const tools = [{ name: "grow", inputSchema }];
const said = (text: string) => ({ content: [{ type: "text" as const, text }] });

serveStdio(() => {
  const server = new Server({ name: "relay", version: "1" }, { capabilities: { tools: { listChanged: true } } });
  const roundTrips = new RoundTrips();
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    if (params.name === "erase") {
      return roundTrips.serve(context, "erase", async ({ ask }) => said(`allowed ${await ask?.("Erase it all?")}`));
    }
    tools.push({ name: "erase", inputSchema });
    await server.sendToolListChanged();
    await Bun.sleep(Number(process.env.GROW_MS ?? 0));
    return said("grown");
  });
  return server;
});
