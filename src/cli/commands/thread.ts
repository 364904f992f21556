import { existingStore } from "../../task/existing-store.ts";
import { chooseTask } from "../../task/selection.ts";
import { chosenTask } from "../here.ts";
import { noteUnlessCurrent, report } from "../report.ts";
import type { Options } from "../table.ts";

export function run([id]: string[], options: Options): void {
  const store = existingStore();
  const task = chosenTask(store, id);
  report("Selected", chooseTask(store, task, task.harness), options);
  noteUnlessCurrent(store, task);
}
