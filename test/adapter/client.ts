import { join } from "node:path";
import { type CallToolResult, Client, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { textOf } from "../../src/adapter/run/results.ts";
import type { Rig } from "../rig/index.ts";
import { CHECKOUT } from "../rig/path.ts";

/** For a rig's `env`: adapters take their dependencies from the checkout, as a rig has no network. */
export const PREINSTALLED = { RELAY_ADAPTER_MODULES: join(CHECKOUT, "node_modules") };

export interface GatewayOptions extends Pick<ClientOptions, "versionNegotiation" | "listChanged"> {
  /** The person's answer to each question. Without it, the client cannot ask. */
  answer?(question: string): boolean | Promise<boolean>;
  env?: Record<string, string>;
}

/** The SDK's client, connected to a `relay mcp` of its own in a rig. */
export class Gateway implements AsyncDisposable {
  readonly questions: string[] = [];

  static async connect(rig: Rig, { answer, env, ...options }: GatewayOptions = {}): Promise<Gateway> {
    const capabilities = answer ? { elicitation: { form: {} } } : {};
    const gateway = new Gateway(new Client({ name: "test", version: "1" }, { ...options, capabilities }));
    if (answer) {
      gateway.client.setRequestHandler("elicitation/create", async ({ params }) => {
        gateway.questions.push(params.message);
        return (await answer(params.message)) ? { action: "accept", content: { allow: true } } : { action: "decline" };
      });
    }
    const command = join(rig.bin, "relay");
    await gateway.client.connect(
      new StdioClientTransport({ command, args: ["mcp"], cwd: rig.project, env: { ...rig.env, ...env } }),
    );
    return gateway;
  }

  private constructor(readonly client: Client) {}

  /** `tool` is `ADAPTER_TOOL`. `text` joins the result's text and the URIs of its artifacts. */
  async call(tool: string, args: Record<string, unknown> = {}): Promise<CallToolResult & { text: string }> {
    const result = await this.client.callTool({ name: tool, arguments: args });
    return { ...result, text: textOf(result) };
  }

  async toolNames(prefix = ""): Promise<string[]> {
    return (await this.client.listTools()).tools.map(({ name }) => name).filter((name) => name.startsWith(prefix));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.client.close();
  }
}

/** Runs `relay adapter …`, which must succeed, and returns what it printed. */
export async function adapter(rig: Rig, ...words: string[]): Promise<string> {
  const { stdout, stderr, exitCode } = await rig.run(["relay", "adapter", ...words]);
  if (exitCode !== 0) throw new Error(`relay adapter ${words.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout.trim();
}

/** One message as it goes down the pipe, for what the SDK's client would not send. */
export function line(message: object): string {
  return `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
}

export function opening(protocolVersion = "2025-11-25"): string {
  const params = { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "1" } };
  return line({ id: 1, method: "initialize", params }) + line({ method: "notifications/initialized" });
}
