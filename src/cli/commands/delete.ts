import { RelayError } from "../../system/errors.ts";
import { deleteTask } from "../../task/delete.ts";
import { existingStore } from "../../task/existing-store.ts";
import { shortId, titleOf } from "../../task/tasks.ts";
import { chosenTask } from "../here.ts";
import { report } from "../report.ts";
import type { Options } from "../table.ts";

export function run([id]: string[], options: Options): void {
  const store = existingStore();
  const task = chosenTask(store, id);
  if (!options.force) {
    throw new RelayError(
      `Deleting "${titleOf(task)}" cannot be undone.`,
      `Run \`relay delete ${shortId(task.id)} --force\` to go ahead.`,
    );
  }
  deleteTask(store, task);
  report("Deleted", task, options, ". Its files and native sessions stay.");
}
