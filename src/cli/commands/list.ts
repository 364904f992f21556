import { counted, shorten } from "../../system/text.ts";
import { formatTime } from "../../system/time.ts";
import { existingStore } from "../../task/existing-store.ts";
import { nearestTask } from "../../task/lookup.ts";
import { taskRecord } from "../../task/records.ts";
import { allTasks, shortId, titleOf } from "../../task/tasks.ts";
import { here } from "../here.ts";
import { note, printJson, printTable } from "../output.ts";
import type { Options } from "../table.ts";

const TITLE_LENGTH = 60;

export function run(_: string[], { json }: Options): void {
  const store = existingStore();
  const current = nearestTask(store, here())?.id;
  const tasks = allTasks(store);
  if (json) return printJson(tasks.map((task) => ({ ...taskRecord(task), current: task.id === current })));
  if (tasks.length === 0) return note("There are no tasks yet. Begin one with `relay`.");
  printTable(
    tasks.map((task) => [
      task.id === current ? { text: `* ${shortId(task.id)}`, style: "green" } : `  ${shortId(task.id)}`,
      formatTime(task.updatedAt),
      task.harness,
      counted(task.messageCount, "message"),
      shorten(titleOf(task), TITLE_LENGTH),
      { text: task.directory, style: "dim" },
    ]),
  );
}
