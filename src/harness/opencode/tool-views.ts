import { characterStart, shorten } from "../../system/text.ts";
import type { ToolView } from "../events.ts";
import type { Part } from "./protocol.ts";

const TITLE_LENGTH = 200;
const BODY_LENGTH = 16_000;

/** Reduces the many updates of each tool call to its start and its end. */
export class ToolViews {
  private readonly running = new Set<string>();

  of(part: Part): ToolView | undefined {
    if (part.type !== "tool") return undefined;
    const { status, input = {}, metadata = {}, output, error } = part.state;
    const subject = [input.filePath, input.pattern, input.url, input.description].find(isText) ?? "";
    const title = part.tool === "bash" && isText(input.command) ? input.command : `${part.tool} ${subject}`;
    const view = { id: part.id, title: shorten(title, TITLE_LENGTH) };
    if (status === "pending") return undefined;
    if (status === "running") {
      if (this.running.has(part.id)) return undefined;
      this.running.add(part.id);
      return { ...view, status };
    }
    // Old calls are updated again when OpenCode prunes their output.
    if (!this.running.delete(part.id)) return undefined;
    const hasFailed = status === "error" || (typeof metadata.exit === "number" && metadata.exit !== 0);
    const diff = metadata.exists === false ? diffOfNewFile(subject, input.content) : metadata.diff;
    return { ...view, status: hasFailed ? "failed" : "done", output: bounded(output ?? error), diff: bounded(diff) };
  }
}

/** OpenCode gives no diff for a file that it writes whole. */
function diffOfNewFile(path: string, content: unknown): string | undefined {
  if (!isText(content)) return undefined;
  const lines = content.replace(/\n$/, "").split("\n");
  return `--- /dev/null\n+++ ${path}\n@@ -0,0 +1,${lines.length} @@\n+${lines.join("\n+")}\n`;
}

function bounded(text: unknown): string | undefined {
  if (!isText(text)) return undefined;
  return text.length <= BODY_LENGTH ? text : `${text.slice(0, characterStart(text, BODY_LENGTH))}\n…`;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}
