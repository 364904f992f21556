import { type Dirent, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RelayError } from "../system/errors.ts";

/** By relative path. */
export type Files = Map<string, Uint8Array>;

export interface Limit {
  /** Completes "more than … may hold". */
  of: string;
  files: number;
  megabytes: number;
  nextStep: string;
}

const CODE: Limit = {
  of: "an adapter",
  files: 200,
  megabytes: 5,
  nextStep: 'Remove some, and declare libraries under "dependencies".',
};

/** An adapter's files. */
export function readCode(folder: string): Files {
  // A link could carry a file from outside the adapter's grant into its sandbox.
  const refuse = (path: string) => {
    throw new RelayError(`${join(folder, path)} is not a plain file.`, "Replace it with one.");
  };
  return readFiles(folder, pathsIn(folder, refuse), CODE);
}

/** Stops at the first file that is past the limit, without reading it. */
export function readFiles(folder: string, paths: Iterable<string>, limit: Limit): Files {
  const files: Files = new Map();
  let size = 0;
  for (const path of paths) {
    size += statSync(join(folder, path)).size;
    if (size > limit.megabytes * 2 ** 20 || files.size === limit.files) {
      const most = `${limit.files} files and ${limit.megabytes} MB`;
      throw new RelayError(
        `With ${join(folder, path)}, that is more than ${limit.of} may hold: ${most}.`,
        limit.nextStep,
      );
    }
    files.set(path, readFileSync(join(folder, path)));
  }
  return files;
}

/** The plain files below a folder, less what tools drop there: `node_modules`, `.git` and other hidden files. */
export function* pathsIn(folder: string, onOther?: (path: string) => void, parent = ""): Iterable<string> {
  const isOwn = ({ name }: Dirent) => !name.startsWith(".") && name !== "node_modules";
  for (const entry of readdirSync(join(folder, parent), { withFileTypes: true }).filter(isOwn)) {
    const path = join(parent, entry.name);
    if (entry.isDirectory()) yield* pathsIn(folder, onOther, path);
    else if (entry.isFile()) yield path;
    else onOther?.(path);
  }
}

export function writeFiles(folder: string, files: Files): void {
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
}

export function hashOf(files: Files): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const [path, bytes] of [...files].sort(([a], [b]) => (a < b ? -1 : 1))) {
    hasher.update(`${path}\0${bytes.length}\0`).update(bytes);
  }
  return hasher.digest("hex");
}
