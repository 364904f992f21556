import { harnessNamed, labelOf } from "../../harness/registry.ts";
import { existingStore } from "../../task/existing-store.ts";
import { dueHandoff } from "../../task/ledger.ts";
import { sessionOf } from "../../task/sessions.ts";
import { chosenTask } from "../here.ts";
import { note, STDOUT, write } from "../output.ts";

export function run({ to }: { to?: string }): void {
  const store = existingStore();
  const task = chosenTask(store);
  const harness = to === undefined ? task.harness : harnessNamed(to).name;
  const handoff = dueHandoff(store, task.id, sessionOf(store, task.id, harness));
  if (handoff) write(STDOUT, `${handoff.text}\n`);
  else note(`Nothing is due to ${labelOf(harness)}.`);
}
