import {
  type CallToolResult,
  type ProtocolEra,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../../../package.json";
import { messageOf } from "../../system/errors.ts";
import { appendLog } from "../log.ts";
import { installedNames } from "../names.ts";
import { AdapterPool, type Caller } from "../pool.ts";
import { type AdapterRecord, enabledRecord, isEdited, isInstalled, watchRecords } from "../records.ts";
import { failure } from "../run/results.ts";
import type { TurnRunner } from "../run/services.ts";
import { isOutdated } from "../shipped.ts";
import { askDirectly, canAsk, RoundTrips } from "./asking.ts";
import { serveArtifacts } from "./resources.ts";
import { splitToolName, toolsOf } from "./tools.ts";

/** A tool of Relay's own, served beside the adapters'. It validates its arguments; what it throws is a tool error. */
export interface BuiltInTool {
  definition: Tool;
  call(args: Record<string, unknown>, caller: Caller): Promise<CallToolResult>;
}

export interface GatewayOptions {
  builtIns: readonly BuiltInTool[];
  runTurn: TurnRunner;
  signal: AbortSignal;
}

/** Well inside the 60 s after which clients give up on a silent call. */
const HEARTBEAT_MS = 5000;

/** Serves every enabled adapter on stdin and stdout, until the client leaves or `signal` aborts. */
export async function serveGateway({ builtIns, runTurn, signal }: GatewayOptions): Promise<void> {
  await using pool = new AdapterPool(runTurn);
  let server: Server | undefined;
  let tools: Tool[] = [];
  const refresh = () => {
    const records = installedNames().flatMap((name) => enabledRecord(name) ?? []);
    const listed = tools;
    const adapted = records.filter((record) => !isEdited(record)).flatMap(toolsOf);
    const own = builtIns.map(({ definition }) => definition);
    tools = [...own, ...adapted.filter(({ name }) => !own.some((tool) => tool.name === name))];
    pool.follow(records);
    // A client that has gone needs no notice.
    if (!Bun.deepEquals(tools, listed)) server?.sendToolListChanged().catch(() => {});
    return records;
  };
  using _ = watchRecords(refresh);
  for (const record of refresh().filter(isOutdated)) void upgrade(record);

  const workFor = (name: string, args: Record<string, unknown>) => {
    const builtIn = builtIns.find(({ definition }) => definition.name === name);
    if (builtIn) return (caller: Caller) => builtIn.call(args, caller).catch(failure);
    const [adapter, tool] = splitToolName(name);
    if (isInstalled(adapter)) return (caller: Caller) => pool.call(adapter, tool, args, caller);
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool called "${name}".`);
  };
  const connection = serveStdio(({ era }) => {
    server = createServer(era, () => tools, workFor);
    return server;
  });
  await new Promise((resolve) => {
    process.stdin.on("end", resolve).on("close", resolve);
    signal.addEventListener("abort", resolve);
  });
  await connection.close();
}

function createServer(
  era: ProtocolEra,
  tools: () => Tool[],
  workFor: (name: string, args: Record<string, unknown>) => (caller: Caller) => Promise<CallToolResult>,
): Server {
  const server = new Server(
    { name: "relay", version },
    { capabilities: { tools: { listChanged: true }, resources: {} } },
  );
  const roundTrips = new RoundTrips();
  server.setRequestHandler("tools/list", () => ({ tools: tools() }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    const work = workFor(params.name, params.arguments ?? {});
    const { signal } = context.mcpReq;
    using _ = heartbeat(context);
    if (!canAsk(server, context)) return await work({ signal });
    if (era === "modern") return await roundTrips.serve(context, work);
    return await work({ signal, ask: (question) => askDirectly(context, question) });
  });
  serveArtifacts(server);
  return server;
}

/** Reports progress while a call runs, if the client asked for that, so that its timeout does not cut the call off. */
function heartbeat({ mcpReq }: ServerContext): Disposable | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return setInterval(() => {
    mcpReq
      .notify({ method: "notifications/progress", params: { progressToken, progress: ++progress } })
      .catch(() => {});
  }, HEARTBEAT_MS);
}

/** The old copy is served until the new one has passed. */
async function upgrade(record: AdapterRecord): Promise<void> {
  const { upgradeAdapter } = await import("../install.ts");
  await upgradeAdapter(record).catch((error) => appendLog(record.manifest.name, messageOf(error)));
}
