import * as z from "zod/mini";
import type { Message, Outcome, ToolCall } from "../events.ts";
import type { Failure, Part, Step } from "./protocol.ts";

// What OpenCode's messages mean in Relay's words, whether they arrive live or are read back.
// A turn is one prompt, the unit of `/undo`, and has the id of its message.

/** The user's own words in a message. OpenCode also writes user messages itself, and those have none. */
export function promptOf(parts: Part[]): Message | undefined {
  const text = parts.flatMap((part) => (part.type === "subtask" ? part.prompt : (wordsOf(part) ?? []))).join("\n");
  const attachments = parts.flatMap((part) => (part.type === "file" ? (part.filename ?? part.mime) : []));
  if (attachments.length > 0) return { role: "user", text, attachments };
  return text ? { role: "user", text } : undefined;
}

export function replyOf(part: Part): Message | undefined {
  const text = wordsOf(part);
  return text ? { role: "assistant", text } : undefined;
}

function wordsOf(part: Part): string | undefined {
  return part.type === "text" && !part.synthetic && !part.ignored && part.text.trim() ? part.text : undefined;
}

/** After a request too large for the model, OpenCode compacts and then writes a copy of the prompt. */
export function isOverflow(part: Part): boolean {
  return part.type === "compaction" && part.overflow === true;
}

const editedFile = z.object({ file: z.string() });
const patchedFiles = z.array(z.object({ filePath: z.string(), movePath: z.optional(z.string()) }));

/** What a part adds to its turn's trail. `files` holds the paths that the turn has already reported. */
export function callsOf(part: Part, files: Set<string>): ToolCall[] {
  if (part.type === "tool" && part.tool === "bash") {
    const { status, input, metadata } = part.state;
    // A command that was refused has the status "error" as well, but never ran.
    const hasRun = status === "completed" || (status === "error" && metadata?.output !== undefined);
    if (!hasRun || typeof input?.command !== "string") return [];
    const exitCode = typeof metadata?.exit === "number" ? metadata.exit : undefined;
    return [{ kind: "command", command: input.command, exitCode }];
  }
  const changed = changedBy(part).filter((path) => !files.has(path));
  for (const path of changed) files.add(path);
  return changed.map((path) => ({ kind: "file", path }));
}

/** A patch covers commands and sub-agents too, but OpenCode makes none outside git or for ignored files. */
function changedBy(part: Part): string[] {
  if (part.type === "patch") return part.files;
  if (part.type !== "tool" || part.state.status !== "completed") return [];
  const { input, metadata } = part.state;
  if (part.tool === "apply_patch") {
    const files = patchedFiles.safeParse(metadata?.files).data ?? [];
    return files.flatMap(({ filePath, movePath }) => (movePath ? [filePath, movePath] : filePath));
  }
  if (part.tool !== "write" && part.tool !== "edit") return [];
  const path = metadata?.filepath ?? editedFile.safeParse(metadata?.filediff).data?.file ?? input?.filePath;
  return typeof path === "string" ? [path] : [];
}

/** How a turn ended, if `step` was its last. */
export function outcomeOf(step: Step): Outcome {
  if (step.error) return outcomeOfFailure(step.error);
  if (!step.time.completed) return "interrupted";
  // Stopping OpenCode between two retries closes the step with neither an error nor a reason.
  if (!step.finish) return "limited";
  // It stops after tool calls when the user refuses one.
  return step.finish === "tool-calls" ? "interrupted" : "answered";
}

export function outcomeOfFailure({ name, data }: Failure): Outcome {
  if (name === "MessageAbortedError") return "interrupted";
  return data?.statusCode === 429 ? "limited" : "failed";
}

/**
 * Whether the prompt written at `nextPromptAt` took over from a turn whose last step is `step`.
 * OpenCode answers only the newest queued prompt, so those before it end as it does.
 */
export function isOvertaken(step: Step | undefined, nextPromptAt: number): boolean {
  return !step || (step.finish === "tool-calls" && !step.error && nextPromptAt <= (step.time.completed ?? 0));
}

export function describeFailure({ name, data }: Failure): string {
  // An unexpected error comes with its stack.
  return data?.message?.split(/\n\s+at /)[0] || `OpenCode reported ${name}.`;
}
