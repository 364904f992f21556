import { join } from "node:path";
import type { Rig } from "../rig/index.ts";
import { adapter } from "./client.ts";

export interface Fixture {
  /** By name: the source of a handler of `(args, context)`, and what else the manifest says of the tool. */
  tools: Record<string, { run: string } & Record<string, unknown>>;
  manifest?: Record<string, unknown>;
  /** Code at the top of the server. */
  prelude?: string;
}

/** Writes an adapter whose tools act unless they say otherwise, and each take an optional `text`. */
export async function writeAdapter(
  rig: Rig,
  name: string,
  { tools, manifest, prelude = "" }: Fixture,
): Promise<string> {
  const folder = join(rig.project, name);
  const declared = Object.entries(tools).map(([name, { run: _, ...rest }]) => ({
    name,
    description: `Does ${name}.`,
    kind: "act",
    ...rest,
  }));
  const registrations = Object.entries(tools).map(
    ([name, { run }]) => `server.registerTool("${name}", { inputSchema }, async (args, context) => {
      const result = await (async () => ${run})();
      return result?.content ? result : reply(result);
    });`,
  );
  await Bun.write(
    join(folder, "adapter.json"),
    JSON.stringify({ name, description: "For a test.", tools: declared, ...manifest }),
  );
  await Bun.write(
    join(folder, "server.mjs"),
    `import { McpServer } from "@modelcontextprotocol/server";
    import { serveStdio } from "@modelcontextprotocol/server/stdio";
    import { confirm, onStop, openArtifact, reply, runTurn, saveArtifact, settings, stateFolder, Unavailable } from "relay/adapter";
    import * as z from "zod";
    const instance = crypto.randomUUID();
    let count = 0;
    ${prelude}
    serveStdio(() => {
      const server = new McpServer({ name: "${name}", version: "1" });
      const inputSchema = z.object({ text: z.string().optional() });
      ${registrations.join("\n")}
      return server;
    });`,
  );
  return folder;
}

export async function addAdapter(rig: Rig, name: string, fixture: Fixture): Promise<void> {
  await adapter(rig, "add", await writeAdapter(rig, name, fixture), "--yes");
}
