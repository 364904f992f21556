import { labelOf } from "../../harness/registry.ts";
import { RelayError } from "../../system/errors.ts";
import { formatTime } from "../../system/time.ts";
import { STDOUT } from "../../system/write.ts";
import { existingStore } from "../../task/existing-store.ts";
import { timeRecord } from "../../task/records.ts";
import { type Hit, search } from "../../task/search.ts";
import { shortId, titleOf } from "../../task/tasks.ts";
import { line, note, printJson, writeAll } from "../output.ts";
import type { Options } from "../table.ts";

export function run(words: string[], { json, limit = "20" }: Options): void {
  const query = words.join(" ").trim();
  if (!query) throw new RelayError("There is nothing to search for.", "Write `relay search <words>`.");
  if (!/^[1-9]\d{0,8}$/.test(limit)) throw new RelayError(`"${limit}" is not a limit.`, "Give a number from 1 up.");
  const count = Number(limit);
  const found = search(existingStore(), query, count + 1);
  const hits = found.slice(0, count);

  if (json) return printJson(hits.map(hitRecord));
  writeAll(STDOUT, hits.map(describeHit));
  if (hits.length === 0) note("No message holds all of those words.");
  if (found.length > count) note(`These are the newest ${count}. Add words, or raise --limit.`);
}

function hitRecord({ task, title, directory, harness, role, createdAt, excerpt }: Hit) {
  return { task, title: titleOf({ title }), cwd: directory, harness, role, createdAt: timeRecord(createdAt), excerpt };
}

function describeHit(hit: Hit): string {
  return line(
    `${shortId(hit.task)}  `,
    { text: titleOf(hit), style: "bold" },
    { text: `  ${formatTime(hit.createdAt)}`, style: "dim" },
    `\n  ${hit.role === "user" ? "You" : labelOf(hit.harness)}: ${hit.excerpt}`,
  );
}
