import { RelayError } from "../system/errors.ts";
import { checkoutOf, holderOf } from "./checkout.ts";
import { type Store, transact } from "./store.ts";
import { createTask, currentTask, selectTask, type Task } from "./tasks.ts";

/** Selects a task and its harness from outside. A running Relay would not follow, and would soon select its own. */
export function chooseTask(store: Store, task: Task, harness: string): Task {
  return transact(store, () => {
    const holder = holderOf(store, checkoutOf(task.directory));
    if (holder) {
      throw new RelayError(
        `A Relay (pid ${holder.pid}) is running in ${checkoutOf(task.directory)}, and it chooses the task and the harness there.`,
        "Use its switch key or the harness's own session picker, or quit it first.",
      );
    }
    selectTask(store, task, harness);
    return { ...task, harness };
  });
}

/** Creates a task from outside. It becomes the current one, unless a running Relay may be showing that. */
export function addTask(store: Store, directory: string, harness: string, title: string | null): Task {
  return transact(store, () => {
    const shown = holderOf(store, checkoutOf(directory)) && currentTask(store, directory);
    const task = createTask(store, directory, harness, title);
    if (shown) selectTask(store, shown, shown.harness);
    return task;
  });
}
