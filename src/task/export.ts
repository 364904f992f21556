import { labelOf } from "../harness/registry.ts";
import { printableJson } from "../system/json.ts";
import { printable } from "../system/text.ts";
import { messageRecords, taskRecord, timeRecord } from "./records.ts";
import type { Store } from "./store.ts";
import { type Task, titleOf } from "./tasks.ts";
import { describeStep } from "./trail.ts";
import { describeOutcome, transcriptOf } from "./transcript.ts";
import type { Turn } from "./turns.ts";

export type ExportFormat = "json" | "markdown";

/** A task as a document, in pieces, so that its size does not matter. */
export function exportTask(store: Store, task: Task, format: ExportFormat): Iterable<string> {
  return (format === "json" ? asJson : asMarkdown)(task, transcriptOf(store, task));
}

function* asJson(task: Task, turns: Iterable<Turn>): Generator<string> {
  yield `{\n  "formatVersion": 1,\n  "exportedAt": "${timeRecord(Date.now())}",\n`;
  yield `  "task": ${printableJson(taskRecord(task))},\n  "messages": [`;
  for (const message of messageRecords(turns)) yield `${message.seq > 1 ? "," : ""}\n    ${printableJson(message)}`;
  yield "\n  ]\n}\n";
}

function* asMarkdown(task: Task, turns: Iterable<Turn>): Generator<string> {
  yield printable(`# ${titleOf(task)}\n\nBegun ${timeRecord(task.createdAt)} in \`${task.directory}\`.\n`);
  for (const { harness, outcome, messages, trail } of turns) {
    const blocks = messages.flatMap(({ role, text, attachments }) => [
      `## ${role === "user" ? "You" : labelOf(harness)}`,
      text,
      attachments && `*Attached: ${attachments}*`,
    ]);
    blocks.push(trail.map((step) => `- ${describeStep(step)}`).join("\n"));
    if (outcome !== "answered") blocks.push(`*(${describeOutcome(harness, outcome)})*`);
    yield printable(`\n${blocks.filter(Boolean).join("\n\n")}\n`);
  }
}
