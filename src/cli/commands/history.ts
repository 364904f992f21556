import { labelOf } from "../../harness/registry.ts";
import { printableJson } from "../../system/json.ts";
import { STDOUT } from "../../system/write.ts";
import { existingStore } from "../../task/existing-store.ts";
import { messageRecords } from "../../task/records.ts";
import { describeStep } from "../../task/trail.ts";
import { describeOutcome, transcriptOf } from "../../task/transcript.ts";
import type { Turn } from "../../task/turns.ts";
import { chosenTask } from "../here.ts";
import { line, note, writeAll } from "../output.ts";
import type { Options } from "../table.ts";

export function run([id]: string[], { json }: Options): void {
  const store = existingStore();
  const task = chosenTask(store, id);
  if (task.messageCount === 0 && !json) return note("This task has no turns yet.");
  const turns = transcriptOf(store, task);
  writeAll(STDOUT, json ? asJson(turns) : asText(turns));
}

function* asJson(turns: Iterable<Turn>): Generator<string> {
  yield "[";
  for (const message of messageRecords(turns)) yield `${message.seq > 1 ? ",\n" : ""}${printableJson(message)}`;
  yield "]\n";
}

function* asText(turns: Iterable<Turn>): Generator<string> {
  for (const { harness, outcome, messages, trail } of turns) {
    for (const { role, text, attachments } of messages) {
      yield line(role === "user" ? { text: "You:", style: "cyan" } : { text: `${labelOf(harness)}:`, style: "green" });
      yield line(text);
      if (attachments) yield line({ text: `  attached ${attachments}`, style: "dim" });
    }
    for (const step of trail) yield line({ text: `  ${describeStep(step)}`, style: "dim" });
    if (outcome !== "answered") yield line({ text: `  (${describeOutcome(harness, outcome)})`, style: "yellow" });
    yield "\n";
  }
}
