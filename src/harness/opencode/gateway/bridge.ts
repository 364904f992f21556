// OpenCode starts this as its MCP server. It passes everything between OpenCode and the gateway, except that it
// offers elicitation in OpenCode's name and takes each question to Relay.
// Relay writes this file out as it stands, so it can import only types from Relay.
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { GatewayCommand } from "../../harness.ts";

const { command, env, socket }: GatewayCommand & { socket: string } = await Bun.file(
  `${import.meta.dir}/gateway.json`,
).json();
const gateway = Bun.spawn(command, {
  env: { ...process.env, BUN_BE_BUN: undefined, ...env },
  stdio: ["pipe", "pipe", "inherit"],
});
const questions = new Map<unknown, AbortController>();

process.on("SIGTERM", () => gateway.kill());
createInterface({ input: process.stdin })
  .on("line", fromOpenCode)
  .on("close", () => gateway.stdin.end());
for await (const line of createInterface({ input: Readable.from(gateway.stdout) })) fromGateway(line);
process.stdout.write("", async () => process.exit(await gateway.exited));

function fromOpenCode(line: string): void {
  const message = parse(line, "initialize");
  if (message) message.params.capabilities.elicitation = {};
  toGateway(message ? JSON.stringify(message) : line);
}

function fromGateway(line: string): void {
  const question = parse(line, "elicitation/create");
  const withdrawn = questions.get(parse(line, "notifications/cancelled")?.params.requestId);
  if (question) void answer(question.id, question.params.message);
  else if (withdrawn) withdrawn.abort();
  else process.stdout.write(`${line}\n`);
}

async function answer(id: unknown, question: string): Promise<void> {
  const withdrawal = new AbortController();
  questions.set(id, withdrawal);
  const request = { method: "POST", body: question, signal: withdrawal.signal };
  const isYes = await fetch("http://relay/", { ...request, unix: socket, proxy: false, timeout: false })
    .then((response) => response.json())
    .catch(() => false);
  questions.delete(id);
  const result = isYes === true ? { action: "accept", content: { allow: true } } : { action: "decline" };
  if (!withdrawal.signal.aborted) toGateway(JSON.stringify({ jsonrpc: "2.0", id, result }));
}

function toGateway(line: string): void {
  gateway.stdin.write(`${line}\n`);
  gateway.stdin.flush();
}

/** The message, if it is a call of this method. Most are not, and are never parsed. */
function parse(line: string, method: string) {
  const message = line.includes(`"${method}"`) ? JSON.parse(line) : undefined;
  return message?.method === method ? message : undefined;
}
