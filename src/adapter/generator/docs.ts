import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RelayError } from "../../system/errors.ts";
import { type Files, type Limit, pathsIn, readFiles } from "../files.ts";

const LIMIT: Limit = {
  of: "documentation",
  files: 2000,
  megabytes: 20,
  nextStep: "Name only the part that describes the application's interface.",
};

/** An application's documentation. All of it may be sent to a model, so links and hidden files are left out. */
export function readDocs(path: string): Files {
  const stats = statSync(path, { throwIfNoEntry: false });
  const [folder, paths] = stats?.isDirectory()
    ? [path, pathsIn(path)]
    : [dirname(path), stats?.isFile() ? [basename(path)] : []];
  const files = readFiles(folder, paths, LIMIT);
  for (const [name, [first, second]] of files) {
    // A harness would take it for binary data, and the model would guess instead.
    const isUtf16 = (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);
    if (isUtf16) throw new RelayError(`${join(folder, name)} is in UTF-16.`, "Save it as UTF-8.");
  }
  if (files.values().some(({ length }) => length > 0)) return files;
  throw new RelayError(`There is no documentation at ${path}.`, "Name a file, or a folder of files, on this machine.");
}
