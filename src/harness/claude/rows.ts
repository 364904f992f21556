import * as z from "zod/mini";
import type { Ending, Message, ToolCall } from "../events.ts";
import { maybe, maybeFlag, maybeText } from "./json.ts";

const block = z.object({
  type: z.string(),
  text: maybeText,
  id: maybeText,
  name: maybeText,
  input: maybe(
    z.object({
      ...{ command: maybeText, file_path: maybeText, notebook_path: maybeText, run_in_background: maybeFlag },
      ...{ pattern: maybeText, url: maybeText, description: maybeText },
    }),
  ),
  tool_use_id: maybeText,
  is_error: maybeFlag,
  content: z.optional(z.unknown()),
});

export const content = z.union([z.string(), z.array(block)]);
export const origin = z.object({ kind: z.string(), asUser: maybeFlag });

/** One row of a conversation, as a transcript has it. The mod and the headless stream give rows with fewer fields. */
export const row = z.object({
  type: z.string(),
  subtype: maybeText,
  uuid: z.string(),
  parentUuid: z.nullish(z.string()),
  logicalParentUuid: z.nullish(z.string()),
  timestamp: maybeText,
  cwd: maybeText,
  message: z.optional(z.object({ id: maybeText, model: maybeText, stop_reason: maybeText, content })),
  attachment: maybe(
    z.object({
      type: z.string(),
      prompt: maybe(content),
      origin: maybe(origin),
      commandMode: maybeText,
    }),
  ),
  pluginRow: maybe(z.object({ data: z.object({ tag: z.string() }) })),
  origin: z.optional(origin),
  /** Only on a row that starts a turn. Prompts that were queued together share it. */
  turnPosition: maybe(z.object({ turnIndex: maybe(z.number()) })),
  rowSource: maybeText,
  isMeta: maybeFlag,
  isSidechain: maybeFlag,
  isCompactSummary: maybeFlag,
  /** Context that was added headlessly, with no model request. */
  queueTranscriptOnly: maybeFlag,
  error: maybeText,
  quotaLimits: maybe(z.object({ resetsAt: z.number() })),
});

export type Row = z.infer<typeof row>;
type Content = z.infer<typeof content>;
export type Block = z.infer<typeof block>;

/** What a row means for its turn. */
export type Entry =
  /** Without a message when Claude Code starts the turn itself, as when background work reports back. */
  | { kind: "start"; message?: Message }
  | { kind: "steer"; message: Message }
  | { kind: "reply"; text: string; isFinal: boolean }
  | { kind: "call"; id: string; call: ToolCall; isBackground: boolean }
  | { kind: "result"; id: string; isError: boolean; text: string }
  /** A command that the user ran with `!`. */
  | { kind: "shell"; command: string }
  | { kind: "end"; ending: Ending };

/** The "model" of replies that Claude Code writes itself, such as error notices. */
export const SYNTHETIC = "<synthetic>";
const LIMIT_ERRORS = ["rate_limit", "billing_error"];
/** The frame that Claude Code puts round a long paste. */
const PASTE = /(?:^\n+)?<pasted_content (id="\w+")>\n(.*?)\n<\/pasted_content \1>(?:\n$)?/gs;
const SHELL_TOOLS = ["Bash", "PowerShell"];
const FILE_TOOLS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

export function entriesOf(row: Row): Entry[] {
  if (row.type === "user") return userEntries(row);
  if (row.type === "assistant") return assistantEntries(row);
  if (row.subtype === "turn_duration") return [{ kind: "end", ending: { outcome: "answered" } }];
  const { type, prompt, origin, commandMode = "prompt" } = row.attachment ?? {};
  const isSteered = type === "queued_command" && commandMode === "prompt" && isUsers(origin);
  return isSteered && prompt ? [{ kind: "steer", message: promptOf(prompt) }] : [];
}

/** How the turn ended, if this row is Claude Code's notice of an API error. */
export function failureOf({ type, error, message, quotaLimits }: Row): Ending | undefined {
  if (type !== "assistant" || !error) return undefined;
  const resetsAt = quotaLimits?.resetsAt;
  return {
    outcome: LIMIT_ERRORS.includes(error) ? "limited" : "failed",
    // An error that Claude Code does not know is quoted as the server's JSON.
    error: textOf(message?.content).replace(/\{.*"message":\s*"((?:[^"\\]|\\.)*)".*\}/s, "$1"),
    resetsAt: resetsAt && resetsAt * 1000,
  };
}

/** The model that wrote this row. */
export function modelOf({ type, message }: Row): string | undefined {
  return type === "assistant" && message?.model !== SYNTHETIC ? message?.model : undefined;
}

function promptOf(content: Content): Message {
  const attachments = blocksOf(content).flatMap(({ type }) => (type === "text" ? [] : [type]));
  const text = textOf(content).replace(PASTE, "$2");
  return { role: "user", text, ...(attachments.length > 0 && { attachments }) };
}

export function textOf(content: Content | undefined): string {
  return blocksOf(content)
    .flatMap(({ text }) => text ?? [])
    .join("\n");
}

/** Older transcripts, and headless prompts, name no origin. */
export function isUsers(from: z.infer<typeof origin> | undefined): boolean {
  return !from || from.asUser === true || ["human", "composer", "bridge", "sdk"].includes(from.kind);
}

function userEntries(row: Row): Entry[] {
  const body = row.message?.content ?? "";
  const results = blocksOf(body).filter(({ type }) => type === "tool_result");
  if (results.length > 0) return results.map(resultOf);
  if (row.isCompactSummary || row.queueTranscriptOnly) return [];

  const text = textOf(body);
  // Claude Code files its own remarks as user rows too. They are told by their tags, on rows with no origin.
  if (!row.origin) {
    const command = /^<bash-input>(.*)<\/bash-input>$/s.exec(text)?.[1];
    if (command) return [{ kind: "start" }, { kind: "shell", command }];
    if (/^\[Request interrupted by user/.test(text)) return [{ kind: "end", ending: { outcome: "interrupted" } }];
    if (/^<(?:bash-std|local-command-)/.test(text)) return [];
  }
  const startsTurn = row.turnPosition !== undefined || (row.origin !== undefined && !row.isMeta);
  const skill = skillOf(text);
  if (!startsTurn && (row.isMeta || row.rowSource || skill)) return [];
  if (row.isMeta || !isUsers(row.origin)) return [{ kind: "start" }];
  return [{ kind: "start", message: { ...promptOf(body), ...(skill && { text: skill }) } }];
}

/** A slash command as it was typed. One that puts the model to work is a prompt like any other. */
function skillOf(text: string): string | undefined {
  if (!text.startsWith("<command-")) return undefined;
  const parts = [/<command-name>(.*?)<\/command-name>/, /<command-args>(.+)<\/command-args>/s];
  return parts.flatMap((part) => part.exec(text)?.[1] ?? []).join(" ");
}

function assistantEntries(row: Row): Entry[] {
  const ending = failureOf(row);
  if (ending) return [{ kind: "end", ending }];
  if (row.message?.model === SYNTHETIC) return [];
  const isFinal = row.message?.stop_reason !== "tool_use";
  return blocksOf(row.message?.content).flatMap((block): Entry[] => {
    if (block.type === "text" && block.text?.trim()) return [{ kind: "reply", text: block.text, isFinal }];
    const call = block.type === "tool_use" && callOf(block);
    const isBackground = block.input?.run_in_background === true;
    return call && block.id ? [{ kind: "call", id: block.id, call, isBackground }] : [];
  });
}

function callOf({ name = "", input }: Block): ToolCall | undefined {
  if (SHELL_TOOLS.includes(name) && input?.command) return { kind: "command", command: input.command };
  const path = input?.file_path ?? input?.notebook_path;
  return FILE_TOOLS.includes(name) && path ? { kind: "file", path } : undefined;
}

function resultOf({ tool_use_id: id = "", is_error: isError = false, content: output }: Block): Entry {
  // A copy, since a slice would keep all of the output alive.
  const text = isError ? Buffer.from(textOf(z.safeParse(content, output).data).slice(0, 40)).toString() : "";
  return { kind: "result", id, isError, text };
}

export function blocksOf(content: Content | undefined): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}
