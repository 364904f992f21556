import { dirname } from "node:path";
import { type Files, hashOf } from "./files.ts";
import { MANIFEST_FILE } from "./manifest.ts";
import type { AdapterRecord } from "./records.ts";
import texts from "./shipped-files.ts";
import { parseManifest, type Source } from "./source.ts";

export const shippedNames = Object.keys(texts)
  .filter((path) => path.endsWith(`/${MANIFEST_FILE}`))
  .map(dirname);

/** An adapter that ships with Relay, with the code that such adapters share. */
export function shippedSource(name: string): Source {
  const path = `${name}/${MANIFEST_FILE}`;
  const manifest = parseManifest(Buffer.from(texts[path] ?? ""), `adapters/${path}`);
  return { manifest, files: filesOf(name), isShipped: true };
}

/** Whether an installed copy came from another release of Relay. */
export function isOutdated({ isShipped, manifest: { name }, hash }: AdapterRecord): boolean {
  return isShipped && shippedNames.includes(name) && hashOf(filesOf(name)) !== hash;
}

function filesOf(name: string): Files {
  const own = Object.entries(texts).filter(([path]) => path.startsWith(`${name}/`) || path.startsWith("shared/"));
  return new Map(own.map(([path, text]) => [path, Buffer.from(text)]));
}
