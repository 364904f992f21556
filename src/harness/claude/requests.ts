import * as z from "zod/mini";
import { messageOf } from "../../system/errors.ts";
import type { EngineOptions } from "../harness.ts";
import type { Request } from "./output.ts";

const choice = z.object({ label: z.string(), description: z.optional(z.string()) });
const question = z.object({ question: z.string(), options: z.array(choice), multiSelect: z.optional(z.boolean()) });
const questions = z.object({ questions: z.array(question) });
/** The gateway's form. No other can be filled in with a yes. */
const yesOrNo = z.object({ properties: z.strictObject({ allow: z.object({ type: z.literal("boolean") }) }) });

/** Puts what a headless Claude Code asks to the user. Gives nothing for a kind of request that Relay does not know. */
export async function askUser(request: Request, user: EngineOptions): Promise<object | undefined> {
  if (request.subtype === "elicitation") return elicit(request, user).catch(() => ({ action: "cancel" }));
  if (request.subtype !== "can_use_tool") return undefined;
  const ask = request.tool_name === "AskUserQuestion" ? askQuestions : askApproval;
  return ask(request, user).catch((error) => denial(messageOf(error)));
}

export function permit(updatedInput: Request["input"]): object {
  return { behavior: "allow", updatedInput };
}

export function denial(message: string): object {
  return { behavior: "deny", message };
}

async function askApproval(request: Request, user: EngineOptions): Promise<object> {
  return (await user.approve(describe(request))) ? permit(request.input) : denial("The user did not approve this.");
}

/** The answers travel as part of the tool's input. */
async function askQuestions({ input }: Request, user: EngineOptions): Promise<object> {
  const asked = z.safeParse(questions, input).data?.questions ?? [];
  const given = await user.answer?.(
    asked.map(({ question, options, multiSelect }) => ({
      text: question,
      choices: options,
      isMultiple: multiSelect ?? false,
    })),
  );
  if (!given) return denial("The user did not answer.");
  const answers = Object.fromEntries(asked.map(({ question }, index) => [question, given[index]?.join(", ") ?? ""]));
  return permit({ ...input, answers });
}

async function elicit({ message, requested_schema: form }: Request, user: EngineOptions): Promise<object> {
  const isAllowed = message && z.safeParse(yesOrNo, form).success && (await user.approve(message));
  return isAllowed ? { action: "accept", content: { allow: true } } : { action: "decline" };
}

function describe({ tool_name: tool = "a tool", input = {} }: Request): string {
  // An MCP tool's arguments mean whatever its server likes.
  if (tool.startsWith("mcp__")) return `use ${tool} with ${JSON.stringify(input)}`;
  if (typeof input.command === "string") return `run ${input.command}`;
  const target = input.file_path ?? input.notebook_path ?? input.url;
  return typeof target === "string" ? `use ${tool} on ${target}` : `use ${tool}`;
}
