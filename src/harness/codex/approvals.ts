import * as z from "zod/mini";
import type { ToolView } from "../events.ts";
import type { EngineOptions } from "../harness.ts";
import { scriptOf } from "./items.ts";
import { readCase } from "./protocol.ts";

type Answer = { result: object } | { error: { code: number; message: string } };
export type Person = Pick<EngineOptions, "approve" | "answer">;

const reason = z.nullish(z.string());
const choice = z.object({ label: z.string(), description: z.optional(z.string()) });
const question = z.object({ id: z.string(), question: z.string(), options: z.nullish(z.array(choice)) });
/** Codex's own approval of an MCP tool is a form with no fields. */
const yesOrNoForm = z.object({ properties: z.record(z.string(), z.object({ type: z.literal("boolean") })) });

/** What the server would otherwise put to the TUI. */
export const SERVER_REQUESTS = {
  "item/commandExecution/requestApproval": z.object({
    reason,
    kind: z.optional(z.string()),
    command: z.nullish(z.string()),
    networkApprovalContext: z.nullish(z.object({ host: z.string() })),
  }),
  "item/fileChange/requestApproval": z.object({ reason, itemId: z.string() }),
  "item/permissions/requestApproval": z.object({ reason, permissions: z.unknown() }),
  "item/tool/requestUserInput": z.object({ questions: z.array(question) }),
  "mcpServer/elicitation/request": z.object({
    message: z.optional(z.string()),
    requestedSchema: z.optional(z.unknown()),
  }),
};

/** Codex takes an error for a refusal, so a request that Relay cannot read grants nothing. */
export async function answer(
  method: string,
  params: unknown,
  person: Person,
  running: ReadonlyMap<string, ToolView>,
): Promise<Answer> {
  const { name, data } = readCase(SERVER_REQUESTS, method, params);
  const why = data && "reason" in data && data.reason ? ` (${data.reason})` : "";
  const ask = (request: string) => person.approve(request + why).catch(() => false);
  const decide = async (request: string) => ({ result: { decision: (await ask(request)) ? "accept" : "decline" } });
  switch (name) {
    case "item/commandExecution/requestApproval": {
      const { kind, command, networkApprovalContext: network } = data;
      if (network) return decide(`connect to ${network.host}`);
      return decide(`${kind === "writeStdin" ? "type into" : "run"} ${command ? scriptOf(command) : "a command"}`);
    }
    case "item/fileChange/requestApproval":
      return decide(running.get(data.itemId)?.title.replace("Edit", "edit") ?? "edit files");
    case "item/permissions/requestApproval": {
      const wanted = JSON.stringify(data.permissions, (_, value) => value ?? undefined);
      const isGranted = await ask(`widen its sandbox by ${wanted}`);
      return { result: { permissions: isGranted ? data.permissions : {}, scope: "turn" } };
    }
    case "item/tool/requestUserInput":
      return { result: { answers: await answersTo(data.questions, person) } };
    case "mcpServer/elicitation/request":
      return { result: await fillIn(data.message, data.requestedSchema, ask) };
    default:
      return { error: { code: -32601, message: `Relay does not answer ${method}.` } };
  }
}

/** A form that one yes cannot fill in is declined. */
async function fillIn(message: string | undefined, schema: unknown, ask: Person["approve"]): Promise<object> {
  const form = z.safeParse(yesOrNoForm, schema).data;
  const fields = Object.keys(form?.properties ?? {});
  if (!message || !form || fields.length > 1 || !(await ask(message))) return { action: "decline" };
  return { action: "accept", content: Object.fromEntries(fields.map((field) => [field, true])) };
}

async function answersTo(questions: z.infer<typeof question>[], person: Person): Promise<object> {
  const asked = questions.map(({ question, options }) => ({
    text: question,
    choices: options ?? [],
    isMultiple: false,
  }));
  const given = await person.answer?.(asked).catch(() => undefined);
  return given ? Object.fromEntries(questions.map(({ id }, index) => [id, { answers: given[index] ?? [] }])) : {};
}
