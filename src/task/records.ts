import { type Task, titleOf } from "./tasks.ts";
import type { Turn } from "./turns.ts";

/** A task as other programs read it. Fields may be added, and none changes. */
export function taskRecord(task: Task) {
  return {
    id: task.id,
    title: titleOf(task),
    cwd: task.directory,
    activeHarness: task.harness,
    createdAt: timeRecord(task.createdAt),
    updatedAt: timeRecord(task.updatedAt),
    messageCount: task.messageCount,
  };
}

/** Messages as other programs read them. A turn's trail goes with its last message. */
export function* messageRecords(turns: Iterable<Turn>) {
  let seq = 0;
  let turn = 0;
  for (const { harness, outcome, messages, trail } of turns) {
    turn++;
    for (const message of messages) {
      yield {
        seq: ++seq,
        role: message.role,
        content: message.text,
        harness,
        createdAt: timeRecord(message.createdAt),
        turn,
        outcome: outcome ?? "running",
        attachments: message.attachments ?? undefined,
        trail: message === messages.at(-1) && trail.length > 0 ? trail : undefined,
      };
    }
  }
}

/** Null for a time that is out of range, so that one bad record does not stop a listing. */
export function timeRecord(time: number): string | null {
  return new Date(time).toJSON();
}
