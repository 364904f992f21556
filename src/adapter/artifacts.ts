import { existsSync, lstatSync, readdirSync, renameSync } from "node:fs";
import { extname } from "node:path";
import { RelayError } from "../system/errors.ts";
import { dataPath, makePrivateFolder } from "../system/paths.ts";

/** A file that an adapter captured. Its id is its file's name, `ADAPTER.RANDOM.NAME`, so there is no index to keep. */
export interface Artifact {
  id: string;
  uri: string;
  adapter: string;
  name: string;
  mimeType: string;
  size: number;
  createdAt: number;
  path: string;
}

const URI_PREFIX = "relay://artifacts/";
const ID = /^([a-z][a-z0-9-]*)\.[0-9a-f]{12}\.([\w.-]+)$/;

export async function saveArtifact(adapter: string, name: string, data: Blob): Promise<Artifact> {
  const plainName = name.replace(/[^\w.-]+/g, "-").slice(-100) || "artifact";
  const id = `${adapter}.${crypto.getRandomValues(new Uint8Array(6)).toHex()}.${plainName}`;
  const draft = dataPath("artifacts", `.${id}`);
  makePrivateFolder(dataPath("artifacts"));
  await Bun.write(draft, data);
  renameSync(draft, dataPath("artifacts", id));
  return artifactOf(id);
}

/** By URI or id. No other path can be named, and a link, which could lead to one, is no artifact. */
export function artifactOf(reference: string): Artifact {
  const id = reference.replace(URI_PREFIX, "");
  const [, adapter, name] = ID.exec(id) ?? [];
  const path = dataPath("artifacts", id);
  const stats = adapter && existsSync(path) ? lstatSync(path) : undefined;
  if (!adapter || !name || !stats?.isFile()) {
    throw new RelayError(`There is no artifact ${reference}.`, "Use a URI that a capture or `relay artifacts` gave.");
  }
  const { size, mtimeMs } = stats;
  const mimeType = Bun.file(`artifact${extname(name).toLowerCase()}`).type.replace(/;.*/, "");
  return { id, uri: URI_PREFIX + id, adapter, name, mimeType, size, createdAt: Math.round(mtimeMs), path };
}

/** Newest first. */
export function listArtifacts(): Artifact[] {
  const files = existsSync(dataPath("artifacts")) ? readdirSync(dataPath("artifacts"), { withFileTypes: true }) : [];
  return files
    .filter((file) => file.isFile() && ID.test(file.name))
    .map(({ name }) => artifactOf(name))
    .sort((a, b) => b.createdAt - a.createdAt);
}

/** As an MCP resource. The path lets an agent open it with its own file tools. */
export function resourceOf({ uri, name, mimeType, size, path }: Artifact) {
  return { uri, name, mimeType, size, description: `Saved at ${path}` };
}
