import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { version } from "../../package.json";

/** What `npm run build` made. Building needs the registry, so `npm run test:package` does it before the run is sealed. */
export const RELEASE = process.env.RIG_RELEASE ?? "";
export const THIS_PLATFORM = `${process.platform}-${process.arch}`;

/** Unpacks a platform's standalone archive into a new folder, and gives the executable's path. */
export async function unpack(platform: string, folder: string): Promise<string> {
  mkdirSync(folder);
  await $`tar -xzf ${RELEASE}/relay-${version}-${platform}.tar.gz -C ${folder}`;
  return join(folder, "relay");
}
