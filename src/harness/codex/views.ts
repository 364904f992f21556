import * as z from "zod/mini";
import type { ToolView } from "../events.ts";
import { boundedView, wholeFileDiff } from "../tool-view.ts";
import { scriptOf } from "./items.ts";
import type { Item } from "./protocol.ts";

const change = z.object({
  path: z.string(),
  diff: z.string(),
  kind: z.object({ type: z.string(), move_path: z.nullish(z.string()) }),
});
const call = { id: z.string(), status: z.optional(z.string()) };
const tool = z.discriminatedUnion("type", [
  z.object({
    ...call,
    type: z.literal("commandExecution"),
    command: z.string(),
    aggregatedOutput: z.nullish(z.string()),
  }),
  z.object({ ...call, type: z.literal("fileChange"), changes: z.array(change) }),
  z.object({
    ...call,
    type: z.literal("mcpToolCall"),
    server: z.string(),
    tool: z.string(),
    result: z.nullish(z.object({ content: z.array(z.object({ text: z.optional(z.string()) })) })),
    error: z.nullish(z.object({ message: z.string() })),
  }),
  z.object({ ...call, type: z.literal(["dynamicToolCall", "collabAgentToolCall"]), tool: z.string() }),
  z.object({ ...call, type: z.literal("webSearch"), query: z.string() }),
  z.object({ ...call, type: z.literal("imageView"), path: z.string() }),
]);

/** How an item is shown, if it is a tool call. */
export function viewOf(item: Item, isFinished: boolean): ToolView | undefined {
  const { data } = z.safeParse(tool, item);
  if (!data) return undefined;
  const status = !isFinished ? "running" : (data.status ?? "completed") === "completed" ? "done" : "failed";
  return boundedView({ id: data.id, status, ...describe(data) });
}

function describe(item: z.infer<typeof tool>): Pick<ToolView, "title" | "output" | "diff"> {
  switch (item.type) {
    case "commandExecution":
      return { title: scriptOf(item.command), output: item.aggregatedOutput ?? undefined };
    case "fileChange":
      return {
        title: `Edit ${item.changes.map(({ path }) => path).join(", ")}`,
        diff: item.changes.map(diffOf).join(""),
      };
    case "mcpToolCall": {
      const output = item.error?.message ?? item.result?.content.flatMap(({ text }) => text ?? []).join("\n");
      return { title: `${item.server}: ${item.tool}`, output };
    }
    case "webSearch":
      return { title: `Search the web for ${item.query}` };
    case "imageView":
      return { title: `View ${item.path}` };
    default:
      return { title: item.tool };
  }
}

/** Codex gives an update as bare hunks, with a note below them if the file moved, and any other file as its content. */
function diffOf({ path, diff, kind }: z.infer<typeof change>): string {
  if (kind.type !== "update") return wholeFileDiff(kind.type === "add" ? "add" : "delete", path, diff);
  return `--- ${path}\n+++ ${kind.move_path ?? path}\n${diff.replace(/\n\nMoved to: .*$/, "")}`;
}
