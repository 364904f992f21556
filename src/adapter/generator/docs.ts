import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { RelayError } from "../../system/errors.ts";
import type { Files } from "../source.ts";

const MAX_FILES = 2000;
const MAX_BYTES = 20 * 2 ** 20;

/** An application's documentation. All of it may be sent to a model, so links and hidden files are left out. */
export function readDocs(path: string): Files {
  const stats = statSync(path, { throwIfNoEntry: false });
  const found = stats?.isDirectory() ? filesIn(path, "") : stats?.isFile() ? [{ name: basename(path), path }] : [];
  const files: Files = new Map();
  let size = 0;
  for (const file of found) {
    size += statSync(file.path).size;
    if (size > MAX_BYTES || files.size === MAX_FILES) {
      throw new RelayError(
        `${path} holds more than documentation may: ${MAX_FILES} files and ${MAX_BYTES / 2 ** 20} MB.`,
        "Name only the part that describes the application's interface.",
      );
    }
    files.set(file.name, readFileSync(file.path));
  }
  if (files.size > 0) return files;
  throw new RelayError(`There is no documentation at ${path}.`, "Name a file, or a folder of files, on this machine.");
}

function* filesIn(root: string, parent: string): Iterable<{ name: string; path: string }> {
  for (const entry of readdirSync(join(root, parent), { withFileTypes: true })) {
    if (/^\.|^node_modules$/.test(entry.name)) continue;
    const name = join(parent, entry.name);
    if (entry.isDirectory()) yield* filesIn(root, name);
    else if (entry.isFile()) yield { name, path: join(root, name) };
  }
}
