import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { RelayError } from "../../system/errors.ts";
import { isInside } from "../../system/paths.ts";
import type { Needs } from "../manifest.ts";
import { installedNames } from "../names.ts";
import { findRecord } from "../records.ts";

/** The paths to let through. An adapter can put a link to anywhere in a folder that it may write, so none is followed. */
export function grantedPaths(needs: Needs): Pick<Needs, "read" | "write"> {
  const own = writableFolders(needs.write);
  const writable = [...own, ...installedNames().flatMap(writableBy)];
  const checked = (path: string): string => {
    const link = linksOnWay(path).find((link) => isBelow(writable, link));
    if (!link) return path;
    throw new RelayError(
      `The granted path ${path} leads through the link ${link}, which lies where an adapter may write.`,
      "Remove that link, or have the manifest name the path that it leads to.",
    );
  };
  // What lies below a writable path is granted with it.
  const granted = (paths: string[]) =>
    paths
      .map(expanded)
      .filter((path) => !isBelow(own, path))
      .map(checked)
      .flatMap(spellings);
  return { read: granted(needs.read), write: granted(needs.write) };
}

function writableBy(name: string): string[] {
  try {
    return writableFolders(findRecord(name)?.manifest.needs.write ?? []);
  } catch {
    // One damaged record must not stop the other adapters.
    return [];
  }
}

/** Every link that the kernel follows to reach a path, those in other links' targets too. */
function linksOnWay(path: string): string[] {
  const parent = dirname(path);
  if (parent === path || !existsSync(path)) return [];
  const place = join(realpathSync(parent), basename(path));
  if (!lstatSync(place).isSymbolicLink()) return linksOnWay(parent);
  const target = readlinkSync(place);
  return [...linksOnWay(parent), place, ...linksOnWay(isAbsolute(target) ? target : `${dirname(place)}/${target}`)];
}

/** A path as the adapter will write it, and as the kernel will see it. */
export function spellings(path: string): string[] {
  const absolute = expanded(path);
  return [...new Set([absolute, ...realPath(absolute)])];
}

function expanded(path: string): string {
  return path.replace(/^~/, homedir);
}

/** The real paths of the outermost grants. */
function writableFolders(grants: string[]): string[] {
  const folders: string[] = [];
  for (const path of grants.map(expanded).sort((a, b) => a.length - b.length)) {
    if (!isBelow(folders, path)) folders.push(...realPath(path));
  }
  return folders;
}

/** Whether the way to a path leads through one of these real folders. */
function isBelow(folders: string[], path: string): boolean {
  const parent = dirname(path);
  if (parent === path) return false;
  return realPath(parent).some((real) => folders.some((folder) => isInside(folder, real))) || isBelow(folders, parent);
}

export function realPath(path: string): string[] {
  return existsSync(path) ? [realpathSync(path)] : [];
}
