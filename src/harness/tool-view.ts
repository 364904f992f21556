import { shorten } from "../system/text.ts";
import type { ToolView } from "./events.ts";

const TITLE_LENGTH = 200;
const BODY_LENGTH = 32_000;

/** A tool call cut down to what a page can show. */
export function boundedView({ title, output, diff, ...view }: ToolView): ToolView {
  return { ...view, title: shorten(title, TITLE_LENGTH), output: bounded(output), diff: bounded(diff) };
}

/** Harnesses give a file that is added or deleted whole as its content, with no diff. */
export function wholeFileDiff(change: "add" | "delete", path: string, content: string): string {
  const lines = content ? content.replace(/\n$/, "").split("\n") : [];
  const marked = (mark: string) => lines.map((line) => `${mark}${line}\n`).join("");
  return change === "add"
    ? `--- /dev/null\n+++ ${path}\n@@ -0,0 +1,${lines.length} @@\n${marked("+")}`
    : `--- ${path}\n+++ /dev/null\n@@ -1,${lines.length} +0,0 @@\n${marked("-")}`;
}

function bounded(text: string | undefined): string | undefined {
  if (!text || text.length <= BODY_LENGTH) return text || undefined;
  return `${text.slice(0, BODY_LENGTH / 2)}\n…\n${text.slice(-BODY_LENGTH / 2)}`.toWellFormed();
}
