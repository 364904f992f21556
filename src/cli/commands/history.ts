import { labelOf } from "../../harness/registry.ts";
import { printable } from "../../system/text.ts";
import { existingStore } from "../../task/existing-store.ts";
import { describeStep } from "../../task/trail.ts";
import { historyOf, type Turn } from "../../task/turns.ts";
import { chosenTask } from "../here.ts";
import { type OutputOptions, STDOUT, writeAll } from "../output.ts";

export function run(_: OutputOptions): void {
  const store = existingStore();
  writeAll(STDOUT, historyOf(store, chosenTask(store).id).map(describeTurn));
}

function describeTurn({ harness, outcome, messages, trail }: Turn): string {
  const lines = messages.map(({ role, text }) => `${role === "user" ? "You" : labelOf(harness)}:\n${text}`);
  lines.push(...trail.map((step) => `  ${describeStep(step)}`));
  if (outcome !== "answered") lines.push(`  (${outcome ?? "running"})`);
  return printable(`${lines.join("\n")}\n\n`);
}
