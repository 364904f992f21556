import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { spawnChild, tailOf } from "../system/child.ts";
import { RelayError } from "../system/errors.ts";
import type { Manifest } from "./manifest.ts";
import type { Source } from "./source.ts";

const LOCK_FILE = "package-lock.json";
const NPM_CI = ["npm", "ci", "--include=optional", "--no-audit", "--no-fund", "--loglevel=error"];
/** Relay's executable holds all of Bun, its package manager included. */
const BUN_INSTALL = [process.execPath, "install", "--linker=hoisted"];

/** Gives a code folder the `node_modules` that its manifest asks for. */
export async function installDependencies(
  folder: string,
  { manifest: { name, dependencies }, files, isShipped }: Source,
  signal?: AbortSignal,
): Promise<void> {
  if (Object.keys(dependencies).length === 0) return;
  const modules = join(folder, "node_modules");
  const preinstalled = process.env.RELAY_ADAPTER_MODULES;
  if (preinstalled) {
    await requireVersions(preinstalled, dependencies);
    return symlinkSync(resolve(preinstalled), modules);
  }

  // Anyone else's lock file could name any address, which the review has not shown.
  const lock = isShipped ? files.get(`${name}/${LOCK_FILE}`) : undefined;
  if (lock && !Bun.which("npm")) {
    throw new RelayError(`${name} needs npm to install its packages.`, "Install Node.js, which includes it.");
  }
  // In a folder of its own, so that its package.json and lock file do not count as edits.
  const project = join(folder, ".install");
  mkdirSync(project);
  await Bun.write(join(project, "package.json"), JSON.stringify({ dependencies }));
  if (lock) await Bun.write(join(project, LOCK_FILE), lock);
  await using scope = new AsyncDisposableStack();
  const installer = spawnChild(scope, [...(lock ? NPM_CI : BUN_INSTALL), "--ignore-scripts"], {
    cwd: project,
    env: { ...process.env, BUN_BE_BUN: "1" },
    signal,
    stdout: "ignore",
    stderr: "pipe",
  });
  const complaint = tailOf(installer.stderr);
  if ((await installer.exited) !== 0) {
    throw new RelayError(
      `The packages that ${name} needs could not be installed:\n${complaint()}\n`,
      "Check their names and the network, and try again.",
    );
  }
  renameSync(join(project, "node_modules"), modules);
  rmSync(project, { recursive: true });
}

async function requireVersions(modules: string, dependencies: Manifest["dependencies"]): Promise<void> {
  for (const [name, version] of Object.entries(dependencies)) {
    await Bun.file(join(modules, name, "package.json"))
      .json()
      .then(z.object({ version: z.literal(version) }).parse)
      .catch(() => {
        throw new RelayError(
          `RELAY_ADAPTER_MODULES names ${modules}, which lacks ${name}@${version}.`,
          "Install it there, or unset the variable.",
        );
      });
  }
}
