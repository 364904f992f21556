import { existsSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { dataPath } from "../system/paths.ts";

/** Apart from the records, whose schemas take longer to load than `relay ask` can spare. */
export function installedNames(): string[] {
  const files = existsSync(dataPath("adapters")) ? readdirSync(dataPath("adapters")) : [];
  return files.flatMap((file) => (file.endsWith(".json") ? basename(file, ".json") : [])).sort();
}
