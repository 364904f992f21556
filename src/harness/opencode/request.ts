import * as z from "zod/mini";
import { model, parseModel, type Selection } from "./protocol.ts";

/** The fields of all the requests that set a session to work. */
const workBody = z.partial(
  z.object({
    agent: z.string(),
    model: z.union([model, z.pipe(z.string(), z.transform(parseModel))]),
    variant: z.string(),
    noReply: z.boolean(),
    parts: z.array(
      z.looseObject({ type: z.string(), text: z.optional(z.string()), synthetic: z.optional(z.boolean()) }),
    ),
    command: z.string(),
    arguments: z.string(),
    ...model.shape,
  }),
);

export const WORK_ACTIONS = ["message", "prompt_async", "command", "shell", "summarize", "init"];

/** A request from the TUI that has to pass the gate. */
export interface WorkRequest {
  selection: Selection;
  /** What the user typed to send it. */
  typed: string;
  attachments: object[];
  /** It only adds to the history, and starts no turn. */
  isSilent: boolean;
  /** The body with these parts ahead of its own. Only a plain prompt can carry any. */
  prepend: ((parts: object[]) => string) | undefined;
}

export function parseWorkRequest(action: string, text: string): WorkRequest {
  const original = JSON.parse(text);
  const { agent, variant, providerID, modelID, ...body } = workBody.parse(original);
  const isPrompt = action === "message" || action === "prompt_async";
  const words = body.parts?.flatMap((part) => (part.synthetic ? [] : (part.text ?? []))).join("\n");
  const commands: Record<string, string> = {
    command: `/${body.command} ${body.arguments}`.trim(),
    shell: `!${body.command}`,
    summarize: "/compact",
  };
  return {
    selection: { agent, variant, model: providerID && modelID ? { providerID, modelID } : body.model },
    typed: commands[action] ?? words ?? "",
    attachments: body.parts?.filter(({ type }) => type === "file") ?? [],
    isSilent: body.noReply === true,
    prepend: isPrompt ? (parts) => JSON.stringify({ ...original, parts: [...parts, ...original.parts] }) : undefined,
  };
}
