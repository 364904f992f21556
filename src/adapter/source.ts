import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RelayError } from "../system/errors.ts";
import { MANIFEST_FILE, type Manifest, parseManifest } from "./manifest.ts";

/** By relative path. */
export type Files = Map<string, Uint8Array>;

/** An adapter, held in memory so that what is reviewed, checked and installed is one and the same. */
export interface Source {
  manifest: Manifest;
  /** Its own files are under `<name>/`, so that a shipped adapter finds `../shared/` beside them. */
  files: Files;
  isShipped: boolean;
}

export const SERVER_FILES = ["server.mjs", "server.ts"];
const MAX_FILES = 200;
const MAX_BYTES = 5 * 2 ** 20;

export function readSource(folder: string): Source {
  const manifestPath = join(folder, MANIFEST_FILE);
  const nextStep = `Name a folder that holds ${MANIFEST_FILE} and ${SERVER_FILES.join(" or ")}.`;
  if (!existsSync(manifestPath)) throw new RelayError(`There is no ${manifestPath}.`, nextStep);
  const files = readFiles(folder);
  if (!SERVER_FILES.some((name) => files.has(name))) throw new RelayError(`${folder} has no server.`, nextStep);
  const manifest = parseManifest(readFileSync(manifestPath), manifestPath);
  const nested = [...files].map(([path, bytes]) => [`${manifest.name}/${path}`, bytes] as const);
  return { manifest, files: new Map(nested), isShipped: false };
}

/** Leaves out what tools drop into a folder: `node_modules`, `.git`, `.DS_Store` and other hidden files. */
export function readFiles(folder: string): Files {
  const files: Files = new Map();
  let size = 0;
  const visit = (parent: string) => {
    for (const entry of readdirSync(join(folder, parent), { withFileTypes: true })) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      const path = join(parent, entry.name);
      if (entry.isDirectory()) {
        visit(path);
        continue;
      }
      // A link could carry a file from outside the adapter's grant into its sandbox.
      if (!entry.isFile()) throw new RelayError(`${join(folder, path)} is not a plain file.`, "Replace it with one.");
      size += statSync(join(folder, path)).size;
      if (size > MAX_BYTES || files.size === MAX_FILES) {
        throw new RelayError(
          `${folder} holds more than an adapter may: ${MAX_FILES} files and ${MAX_BYTES / 2 ** 20} MB.`,
          'Remove some, and declare libraries under "dependencies".',
        );
      }
      files.set(path, readFileSync(join(folder, path)));
    }
  };
  visit("");
  return files;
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
