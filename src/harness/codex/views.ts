import * as z from "zod/mini";
import { shorten } from "../../system/text.ts";
import type { ToolView } from "../events.ts";
import { scriptOf } from "./items.ts";
import type { Item } from "./protocol.ts";

const TITLE_LENGTH = 200;
const BODY_LENGTH = 32_000;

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
  const { title, output, diff } = describe(data);
  const status = !isFinished ? "running" : (data.status ?? "completed") === "completed" ? "done" : "failed";
  return { id: data.id, status, title: shorten(title, TITLE_LENGTH), output: bounded(output), diff: bounded(diff) };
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
  if (kind.type === "update")
    return `--- ${path}\n+++ ${kind.move_path ?? path}\n${diff.replace(/\n\nMoved to: .*$/, "")}`;
  const lines = diff ? diff.replace(/\n$/, "").split("\n") : [];
  const marked = (mark: string) => lines.map((line) => `${mark}${line}\n`).join("");
  return kind.type === "add"
    ? `--- /dev/null\n+++ ${path}\n@@ -0,0 +1,${lines.length} @@\n${marked("+")}`
    : `--- ${path}\n+++ /dev/null\n@@ -1,${lines.length} +0,0 @@\n${marked("-")}`;
}

function bounded(text: string | undefined): string | undefined {
  if (!text || text.length <= BODY_LENGTH) return text;
  return `${text.slice(0, BODY_LENGTH / 2)}\n…\n${text.slice(-BODY_LENGTH / 2)}`.toWellFormed();
}
