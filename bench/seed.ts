import { join } from "node:path";
import { openStore, type Store, transact } from "../src/task/store.ts";
import { createTask, currentTask } from "../src/task/tasks.ts";
import { addMessage } from "../src/task/turns.ts";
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
    for (let index = 0; index < turns; index++) {
      const turn = Number(insert.run(task).lastInsertRowid);
      for (const role of ["user", "assistant"] as const)
        addMessage(store, turn, { role, text: prose(messageLength) }, Date.now());
    }
  });
}

/** Made-up words whose frequencies fall off as in real text: `word1` is everywhere, and `word19999` is rare. */
function prose(length: number): string {
  let text = "";
  while (text.length < length) text += `word${Math.floor(WORDS ** Math.random())} `;
  return text;
}
