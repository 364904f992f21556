import { nearestTask } from "../task/lookup.ts";
import { taskRecord } from "../task/records.ts";
import type { Store } from "../task/store.ts";
import { currentTask, shortId, type Task, titleOf } from "../task/tasks.ts";
import { here } from "./here.ts";
import { note, print, printJson } from "./output.ts";
import type { Options } from "./table.ts";

/** Says what a command has done to a task. */
export function report(verb: string, task: Task, { json }: Options, rest = ""): void {
  if (json) printJson(taskRecord(task));
  else print(`${verb} ${shortId(task.id)} `, { text: titleOf(task), style: "bold" }, rest);
}

/** Says so if the next command here will not mean this task. */
export function noteUnlessCurrent(store: Store, { id, directory }: Task): void {
  if (currentTask(store, directory)?.id !== id) {
    note(
      `The Relay that is running there keeps its task. Once it has quit, \`relay thread ${shortId(id)}\` selects this.`,
    );
  } else if (nearestTask(store, here())?.id !== id) {
    note(`This task belongs to ${directory}. Run relay there to go on with it.`);
  }
}
