import * as z from "zod/mini";
import { scriptOf } from "./items.ts";

type Answer = { result: object } | { error: { code: number; message: string } };

const question = z.object({
  command: z.nullish(z.string()),
  reason: z.nullish(z.string()),
  message: z.nullish(z.string()),
  permissions: z.optional(z.unknown()),
});

/** Answers a request that the server would otherwise put to the TUI. */
export async function answer(
  method: string,
  params: unknown,
  approve: (request: string) => Promise<boolean>,
): Promise<Answer> {
  const { command, reason, message, permissions } = z.safeParse(question, params).data ?? {};
  const ask = (request: string) => approve(reason ? `${request} (${reason})` : request).catch(() => false);
  const decide = async (request: string) => ((await ask(request)) ? "accept" : "decline");
  switch (method) {
    case "item/commandExecution/requestApproval":
      return { result: { decision: await decide(command ? `run ${scriptOf(command)}` : "run a command") } };
    case "item/fileChange/requestApproval":
      return { result: { decision: await decide("change files") } };
    case "item/permissions/requestApproval":
      return { result: { permissions: (await ask("widen its sandbox")) ? permissions : {}, scope: "turn" } };
    case "mcpServer/elicitation/request":
      return { result: { action: await decide(message ?? "use an MCP tool"), content: {} } };
    case "item/tool/requestUserInput":
      return { result: { answers: {} } };
    default:
      return { error: { code: -32601, message: `Relay does not answer ${method}.` } };
  }
}
