import { join } from "node:path";
import { openStore, type Store, transact } from "../src/task/store.ts";
import { createTask, currentTask, renameTask } from "../src/task/tasks.ts";
import type { Rig } from "../test/rig/index.ts";

const WORDS = 20_000;

/** Adds finished turns to the project's task, as if made in a session that no harness has any more. */
export function seedTurns(rig: Rig, turns: number, messageLength: number): void {
  using store = openStore(join(rig.dataDir, "relay.db"));
  const task = currentTask(store, rig.project) ?? createTask(store, rig.project, "codex");
  addTurns(store, task.id, turns, messageLength);
}

export function seedTasks(rig: Rig, tasks: number, turnsEach: number): void {
  using store = openStore(join(rig.dataDir, "relay.db"));
  for (let index = 0; index < tasks; index++)
    addTurns(store, createTask(store, rig.project, "codex").id, turnsEach, 100);
}

function addTurns(store: Store, task: string, turns: number, messageLength: number): void {
  const insert = store.query(
    "INSERT INTO turn (task, harness, nativeId, outcome, startedAt) VALUES (?, 'codex', '', 'answered', 0)",
  );
  transact(store, () => {
    const ids = Array.from({ length: turns }, () => Number(insert.run(task).lastInsertRowid));
    const messages = ids.flatMap((turn) => ["user", "assistant"].map((role) => [turn, role, prose(messageLength)]));
    // One statement, since the search index writes itself out after each.
    store
      .query(
        `INSERT INTO message (turn, role, text, createdAt)
         SELECT value ->> 0, value ->> 1, value ->> 2, ? FROM json_each(?)`,
      )
      .run(Date.now(), JSON.stringify(messages));
    renameTask(store, task, prose(40));
  });
}

/** Made-up words whose frequencies fall off as in real text: `word1` is everywhere, and `word19999` is rare. */
export function prose(length: number): string {
  let text = "";
  while (text.length < length) text += `word${Math.floor(WORDS ** Math.random())} `;
  return text;
}
