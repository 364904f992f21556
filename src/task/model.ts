import type { Store } from "./store.ts";

/** The model with which a task's headless turns run in a harness. */
export function rememberedModel(store: Store, task: string, harness: string): string | undefined {
  return store
    .query<{ name: string }, [string, string]>("SELECT name FROM model WHERE task = ? AND harness = ?")
    .get(task, harness)?.name;
}

export function rememberModel(store: Store, task: string, harness: string, name: string): void {
  store.query("INSERT OR REPLACE INTO model (task, harness, name) VALUES (?, ?, ?)").run(task, harness, name);
}
