import * as z from "zod/mini";
import type { EngineOptions } from "../harness.ts";
import { scriptOf } from "./items.ts";

type Answer = { result: object } | { error: { code: number; message: string } };
export type Person = Pick<EngineOptions, "approve" | "answer">;

const approval = z.object({
  command: z.nullish(z.string()),
  reason: z.nullish(z.string()),
  permissions: z.optional(z.unknown()),
});
/** Codex's own approval of an MCP tool is a form with no fields. */
const yesOrNoForm = z.object({
  message: z.string(),
  requestedSchema: z.object({ properties: z.record(z.string(), z.object({ type: z.literal("boolean") })) }),
});
const choice = z.object({ label: z.string(), description: z.optional(z.string()) });
const interview = z.object({
  questions: z.array(z.object({ id: z.string(), question: z.string(), options: z.nullish(z.array(choice)) })),
});

/** Answers a request that the server would otherwise put to the TUI. */
export async function answer(method: string, params: unknown, person: Person): Promise<Answer> {
  const { command, reason, permissions } = z.safeParse(approval, params).data ?? {};
  const ask = (request: string) => person.approve(reason ? `${request} (${reason})` : request).catch(() => false);
  const decide = async (request: string) => ((await ask(request)) ? "accept" : "decline");
  switch (method) {
    case "item/commandExecution/requestApproval":
      return { result: { decision: await decide(command ? `run ${scriptOf(command)}` : "run a command") } };
    case "item/fileChange/requestApproval":
      return { result: { decision: await decide("change files") } };
    case "item/permissions/requestApproval":
      return { result: { permissions: (await ask("widen its sandbox")) ? permissions : {}, scope: "turn" } };
    case "mcpServer/elicitation/request":
      return { result: await fillIn(params, ask) };
    case "item/tool/requestUserInput":
      return { result: { answers: await answersTo(params, person) } };
    default:
      return { error: { code: -32601, message: `Relay does not answer ${method}.` } };
  }
}

/** A form that one yes cannot fill in is declined. */
async function fillIn(params: unknown, ask: Person["approve"]): Promise<object> {
  const form = z.safeParse(yesOrNoForm, params).data;
  const fields = Object.keys(form?.requestedSchema.properties ?? {});
  if (!form || fields.length > 1 || !(await ask(form.message))) return { action: "decline" };
  return { action: "accept", content: Object.fromEntries(fields.map((field) => [field, true])) };
}

async function answersTo(params: unknown, person: Person): Promise<object> {
  const { questions = [] } = z.safeParse(interview, params).data ?? {};
  const asked = questions.map(({ question, options }) => ({
    text: question,
    choices: options ?? [],
    isMultiple: false,
  }));
  const given = await person.answer?.(asked).catch(() => undefined);
  return given ? Object.fromEntries(questions.map(({ id }, index) => [id, { answers: given[index] ?? [] }])) : {};
}
