import * as z from "zod/mini";
import { shorten } from "../../system/text.ts";
import type { ToolView } from "../events.ts";
import { type Block, blocksOf, content, type Row, textOf } from "./rows.ts";

const TITLE_LENGTH = 200;
const BODY_LENGTH = 32_000;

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
        const title = titleOf(block);
        this.titles.set(id, title);
        yield { id, title, status: "running" };
      }
      const title = this.titles.get(id);
      if (block.type !== "tool_result" || title === undefined) continue;
      this.titles.delete(id);
      const output = bounded(textOf(z.safeParse(content, block.content).data));
      yield { id, title, status: block.is_error ? "failed" : "done", output, diff: bounded(diffOf(details)) };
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
  return shorten(server ? `${server}: ${tool}` : (input?.command ?? `${name} ${subject ?? ""}`), TITLE_LENGTH);
}

/** A new file comes with its content, and no patch. */
function diffOf(details: unknown): string | undefined {
  const { data } = z.safeParse(edit, details);
  if (!data) return undefined;
  if (data.type === "create") {
    const lines = data.content ? data.content.replace(/\n$/, "").split("\n") : [];
    const added = lines.map((line) => `+${line}\n`).join("");
    return `--- /dev/null\n+++ ${data.filePath}\n@@ -0,0 +1,${lines.length} @@\n${added}`;
  }
  const hunks = data.structuredPatch.map(
    ({ oldStart, oldLines, newStart, newLines, lines }) =>
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n${lines.join("\n")}\n`,
  );
  return `--- ${data.filePath}\n+++ ${data.filePath}\n${hunks.join("")}`;
}

function bounded(text: string | undefined): string | undefined {
  if (!text || text.length <= BODY_LENGTH) return text || undefined;
  return `${text.slice(0, BODY_LENGTH / 2)}\n…\n${text.slice(-BODY_LENGTH / 2)}`.toWellFormed();
}
