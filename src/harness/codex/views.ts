import { relative } from "node:path";
import * as z from "zod/mini";
import { isInside } from "../../system/paths.ts";
import type { ToolView } from "../events.ts";
import { boundedView, wholeFileDiff } from "../tool-view.ts";
import { scriptOf, servedFile } from "./items.ts";
import { type Case, type Item, readCase } from "./protocol.ts";

const change = z.object({
  path: z.string(),
  diff: z.string(),
  kind: z.object({ type: z.string(), move_path: z.nullish(z.string()) }),
});
const id = z.string();
const call = z.object({ id, status: z.string() });
const named = z.extend(call, { tool: z.string() });

/** The items that are tool calls. */
export const TOOLS = {
  collabAgentToolCall: named,
  commandExecution: z.extend(call, { command: z.string(), aggregatedOutput: z.nullish(z.string()) }),
  dynamicToolCall: named,
  fileChange: z.extend(call, { changes: z.array(change) }),
  imageView: z.object({ id, path: z.string() }),
  mcpToolCall: z.extend(named, {
    server: z.string(),
    arguments: z.unknown(),
    result: z.nullish(z.object({ content: z.array(z.unknown()) })),
    error: z.nullish(z.object({ message: z.string() })),
  }),
  webSearch: z.object({ id, query: z.string() }),
};
const textBlock = z.object({ text: z.string() });

/** How an item is shown, if it is a tool call. */
export function viewOf(item: Item, isFinished: boolean, directory: string): ToolView | undefined {
  const tool = readCase(TOOLS, item.type, item);
  if (!tool.name) return undefined;
  const hasFailed = "status" in tool.data && tool.data.status !== "completed";
  const status = !isFinished ? "running" : hasFailed ? "failed" : "done";
  return boundedView({ id: tool.data.id, status, ...describe(tool, directory) });
}

function describe(
  { name, data }: Case<typeof TOOLS> & { name: string },
  directory: string,
): Omit<ToolView, "id" | "status"> {
  // A title is cut at its end, where the name of the file is.
  const short = (path: string) => (isInside(directory, path) ? relative(directory, path) : path);
  switch (name) {
    case "commandExecution":
      return { title: scriptOf(data.command), output: data.aggregatedOutput ?? undefined };
    case "fileChange":
      return {
        title: `Edit ${data.changes.map(({ path }) => short(path)).join(", ")}`,
        diff: data.changes.map(diffOf).join(""),
      };
    case "mcpToolCall": {
      const path = servedFile(data);
      const texts = data.result?.content.flatMap((block) => z.safeParse(textBlock, block).data?.text ?? []);
      return {
        title: path ? `${data.tool === "write_file" ? "Write" : "Read"} ${path}` : `${data.server}: ${data.tool}`,
        output: data.error?.message ?? texts?.join("\n"),
      };
    }
    case "webSearch":
      return { title: `Search the web for ${data.query}` };
    case "imageView":
      return { title: `View ${short(data.path)}` };
    default:
      return { title: data.tool };
  }
}

/** Codex gives an update as bare hunks, with a note below them if the file moved, and any other file as its content. */
function diffOf({ path, diff, kind }: z.infer<typeof change>): string {
  if (kind.type !== "update") return wholeFileDiff(kind.type === "add" ? "add" : "delete", path, diff);
  return `--- ${path}\n+++ ${kind.move_path ?? path}\n${diff.replace(/\n\nMoved to: .*$/, "")}`;
}
