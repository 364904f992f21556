import { basename } from "node:path";
import * as z from "zod/mini";
import type { Message, ToolCall } from "../events.ts";
import type { Item } from "./protocol.ts";

/** What one finished item adds to its turn. */
export interface Contribution {
  message?: Message;
  calls?: ToolCall[];
}

/** The MCP server that gives a hardened turn its file tools. */
export const FILE_SERVER = "relay_files";

const input = z.object({
  type: z.string(),
  text: z.optional(z.string()),
  name: z.optional(z.string()),
  path: z.optional(z.string()),
});
const prompt = z.object({ content: z.array(input) });
const reply = z.object({ text: z.string() });
const review = z.object({ review: z.string() });
const execution = z.object({ command: z.string(), status: z.string(), exitCode: z.nullish(z.number()) });
const patch = z.object({
  status: z.string(),
  changes: z.array(z.object({ path: z.string(), kind: z.object({ move_path: z.nullish(z.string()) }) })),
});
const write = z.object({
  server: z.literal(FILE_SERVER),
  tool: z.literal("write_file"),
  status: z.literal("completed"),
  arguments: z.object({ path: z.string() }),
});

/** Items look the same live and in history. Gives nothing for one that is not as its type promises. */
export function contributionOf(item: Item): Contribution | undefined {
  switch (item.type) {
    case "userMessage":
      return read(prompt, item, ({ content }) => ({ message: userMessage(content) }));
    case "enteredReviewMode":
      return read(review, item, ({ review }) => ({ message: { role: "user", text: `/review ${review}` } }));
    case "agentMessage":
    case "plan":
      return read(reply, item, ({ text }) => (text ? { message: { role: "assistant", text } } : {}));
    case "commandExecution":
      return read(execution, item, ({ command, status, exitCode }) => ({
        calls:
          status === "declined"
            ? []
            : [{ kind: "command", command: scriptOf(command), exitCode: exitCode ?? undefined }],
      }));
    case "fileChange":
      return read(patch, item, ({ status, changes }) => ({
        calls: (status === "completed" ? changes : [])
          .flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]))
          .map((path) => ({ kind: "file", path })),
      }));
    case "mcpToolCall":
      return read(write, item, ({ arguments: { path } }) => ({ calls: [{ kind: "file", path }] })) ?? {};
    default:
      return {};
  }
}

/** Whether an item makes its turn part of the conversation. A goal's turns have no prompt; nor do `!command` and `/compact`. */
export function isConversation(item: Item): boolean {
  const { message, calls = [] } = contributionOf(item) ?? {};
  return message !== undefined || (calls.length > 0 && item.source !== "userShell");
}

export function goalMessage(objective: string): Message {
  return { role: "user", text: `/goal ${objective}` };
}

/** `/review` is a turn that holds the request and the findings. The reviewer works in a turn of its own. */
export function beginsReview(item: Item): boolean {
  return item.type === "enteredReviewMode";
}

function read<T>(shape: z.ZodMiniType<T>, item: Item, map: (value: T) => Contribution): Contribution | undefined {
  const { data } = z.safeParse(shape, item);
  return data && map(data);
}

function userMessage(content: z.infer<typeof input>[]): Message {
  const text = content.flatMap((part) => part.text ?? []).join("\n");
  const attachments = content
    .filter((part) => part.text === undefined)
    .map(({ type, name, path }) => name ?? (path ? basename(path) : type));
  return { role: "user", text, ...(attachments.length > 0 && { attachments }) };
}

/** Codex reports `npm test` as `/bin/bash -lc 'npm test'`. */
export function scriptOf(command: string): string {
  const quoted = /^(?:\S*\/)?(?:ba|z|da)?sh -l?c (.+)$/s.exec(command)?.[1];
  if (!quoted) return command;
  return quoted.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? "",
  );
}
