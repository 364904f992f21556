import { harnessNames, labelOf } from "../../harness/registry.ts";
import { dataPath } from "../../system/paths.ts";
import { checkoutOf, holderOf } from "../../task/checkout.ts";
import { existingStore } from "../../task/existing-store.ts";
import { rememberedModel } from "../../task/model.ts";
import { taskRecord } from "../../task/records.ts";
import { sessionOf } from "../../task/sessions.ts";
import { shortId, titleOf } from "../../task/tasks.ts";
import { chosenTask } from "../here.ts";
import { print, printJson, printTable, type Span } from "../output.ts";
import type { Options } from "../table.ts";

export function run(_: string[], { json }: Options): void {
  const store = existingStore();
  const task = chosenTask(store);
  const holder = holderOf(store, checkoutOf(task.directory))?.pid ?? null;
  const harnesses = harnessNames.map((harness) => ({
    harness,
    session: sessionOf(store, task.id, harness)?.nativeId ?? null,
    model: rememberedModel(store, task.id, harness) ?? null,
  }));
  if (json) return printJson({ ...taskRecord(task), harnesses, holder, dataDir: dataPath() });

  print({ text: titleOf(task), style: "bold" }, ` (${shortId(task.id)})`);
  printTable([
    ["Active", { text: task.harness, style: "cyan" }],
    ["Directory", task.directory],
    ["Messages", String(task.messageCount)],
    ...harnesses.map(({ harness, session, model }): Span[] => [
      labelOf(harness),
      session ? `${session}${model ? `, model ${model}` : ""}` : { text: "no session yet", style: "dim" },
    ]),
    ...(holder ? [["Running", `Relay, pid ${holder}`]] : []),
    ["Data", dataPath()],
  ]);
}
