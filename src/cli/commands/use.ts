import { harnessNamed, isInstalled } from "../../harness/registry.ts";
import { existingStore } from "../../task/existing-store.ts";
import { chooseTask } from "../../task/selection.ts";
import { chosenTask } from "../here.ts";
import { note } from "../output.ts";
import { report } from "../report.ts";
import type { Options } from "../table.ts";

export function run([harness = ""]: string[], options: Options): void {
  const { name, label } = harnessNamed(harness);
  const store = existingStore();
  report("Task", chooseTask(store, chosenTask(store), name), options, ` goes on in ${label}`);
  if (!isInstalled(name)) note(`${label} is not installed. \`relay doctor\` says how to add it.`);
}
