import * as z from "zod/mini";
import type { ToolView } from "../events.ts";
import { boundedView, wholeFileDiff } from "../tool-view.ts";
import { type Block, blocksOf, content, type Row, textOf } from "./rows.ts";

const count = z.number();
const hunk = z.object({
  ...{ oldStart: count, oldLines: count, newStart: count, newLines: count },
  lines: z.array(z.string()),
});
const edit = z.object({
  filePath: z.string(),
  structuredPatch: z.array(hunk),
  type: z.optional(z.string()),
  content: z.optional(z.string()),
});

/** Shows each tool call when it starts, and again with its result. */
export class ToolViews {
  private readonly titles = new Map<string, string>();

  /** `details` is Claude Code's own record of the result in this row. */
  *of({ message }: Row, details: unknown): Generator<ToolView> {
    for (const block of blocksOf(message?.content)) {
      const id = block.id ?? block.tool_use_id ?? "";
      if (block.type === "tool_use") {
        const view = boundedView({ id, title: titleOf(block), status: "running" });
        this.titles.set(id, view.title);
        yield view;
      }
      const title = this.titles.get(id);
      if (block.type !== "tool_result" || title === undefined) continue;
      this.titles.delete(id);
      const output = textOf(z.safeParse(content, block.content).data);
      yield boundedView({ id, title, status: block.is_error ? "failed" : "done", output, diff: diffOf(details) });
    }
  }

  /** The calls that will get no result. */
  *abandon(): Generator<ToolView> {
    for (const [id, title] of this.titles) yield { id, title, status: "failed" };
    this.titles.clear();
  }
}

function titleOf({ name = "", input }: Block): string {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  const subject = input?.file_path ?? input?.notebook_path ?? input?.pattern ?? input?.url ?? input?.description;
  return server ? `${server}: ${tool}` : (input?.command ?? `${name} ${subject ?? ""}`);
}

function diffOf(details: unknown): string | undefined {
  const { data } = z.safeParse(edit, details);
  if (!data) return undefined;
  if (data.type === "create") return wholeFileDiff("add", data.filePath, data.content ?? "");
  const hunks = data.structuredPatch.map(
    ({ oldStart, oldLines, newStart, newLines, lines }) =>
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n${lines.join("\n")}\n`,
  );
  return `--- ${data.filePath}\n+++ ${data.filePath}\n${hunks.join("")}`;
}
