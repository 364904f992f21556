import type { Manifest } from "../../adapter/manifest.ts";
import { labelsOf, permissionsOf } from "../../adapter/review.ts";

export { listAdapters, viewAdapter } from "../../adapter/catalog.ts";
export { changeSetting } from "../../adapter/grants.ts";
export { disableAdapter, enableAdapter, testAdapter, upgradeAdapter } from "../../adapter/install.ts";
export { readLog } from "../../adapter/log.ts";
export { isInsideAgent } from "../../adapter/person.ts";
export { AdapterPool } from "../../adapter/pool.ts";
export { recordOf, watchRecords } from "../../adapter/records.ts";
export { textOf } from "../../adapter/run/results.ts";

/** A manifest in the words that the command line reviews it in. */
export function reviewOf(manifest: Manifest, isShipped: boolean) {
  return {
    manifest,
    tools: manifest.tools.map((tool) => ({ ...tool, label: labelsOf(tool) })),
    permissions: permissionsOf(manifest, isShipped),
  };
}
