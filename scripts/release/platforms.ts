import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { packages } from "../../package-lock.json";

/** `requires` is in npm's words. Bun's one x64 build runs on every processor with SSE4.2, so there is no baseline. */
export const PLATFORMS = [
  { id: "darwin-arm64", runtime: "@oven/bun-darwin-aarch64", requires: { os: ["darwin"], cpu: ["arm64"] } },
  { id: "darwin-x64", runtime: "@oven/bun-darwin-x64", requires: { os: ["darwin"], cpu: ["x64"] } },
  {
    id: "linux-arm64",
    runtime: "@oven/bun-linux-aarch64",
    requires: { os: ["linux"], cpu: ["arm64"], libc: ["glibc"] },
  },
  { id: "linux-x64", runtime: "@oven/bun-linux-x64", requires: { os: ["linux"], cpu: ["x64"], libc: ["glibc"] } },
] as const;

export type Platform = (typeof PLATFORMS)[number];

/** Unpacks a platform's Bun into `folder` and gives its path. Bun's own download would bypass the lock file. */
export async function fetchRuntime({ runtime }: Platform, folder: string): Promise<string> {
  const { version, integrity } = packages[`node_modules/${runtime}`];
  mkdirSync(folder);
  const name =
    await $`npm pack --loglevel=error --prefer-offline --pack-destination ${folder} ${runtime}@${version}`.text();
  const tarball = join(folder, name.trim());
  if (`sha512-${Bun.SHA512.hash(await Bun.file(tarball).bytes(), "base64")}` !== integrity) {
    throw new Error(`The registry's ${runtime}@${version} is not the one in package-lock.json.`);
  }
  await $`tar -xzf ${tarball} -C ${folder}`;
  return join(folder, "package/bin/bun");
}
