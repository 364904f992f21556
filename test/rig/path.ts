import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { HARNESSES, type HarnessName } from "./harnesses.ts";

export const CHECKOUT = join(import.meta.dir, "../..");
/** Where npm has put the harnesses. `npm run compat:latest` names another place. */
export const HARNESS_MODULES = process.env.RIG_HARNESSES ?? join(CHECKOUT, "node_modules");

const SYSTEM_FOLDERS = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];
/** Often installed outside the system folders. Codex's npm launcher needs Node. */
const TOOLS = ["node", "npm", "git", "rg", "tmux"];
const NEVER_FROM_SYSTEM = new Set<string>([...HARNESSES, "relay", "bun"]);

/** The scratch folder that scripts/sealed.sh made for this run. */
export function runDirectory(): string {
  const directory = process.env.RIG_RUN_DIR;
  if (!directory) throw new Error("A rig only runs sealed. Use `npm test -- FILE` or `scripts/sealed.sh bun FILE`.");
  return directory;
}

/** Fills `bin` with Relay and the chosen harnesses, and returns a PATH on which no others are found. */
export function createPath(bin: string, harnesses: readonly HarnessName[]): string {
  symlinkSync(join(runDirectory(), "bin/relay"), join(bin, "relay"));
  for (const name of harnesses) symlinkSync(join(HARNESS_MODULES, ".bin", name), join(bin, name));
  for (const name of TOOLS) {
    const path = Bun.which(name);
    if (path) symlinkSync(path, join(bin, name));
  }
  const system = SYSTEM_FOLDERS.map((folder, index) => withoutHarnesses(folder, join(bin, `.system-${index}`)));
  return [bin, ...system].join(":");
}

/** A system folder that holds one of the machine's own harnesses is replaced by links to everything else in it. */
function withoutHarnesses(folder: string, mirror: string): string {
  if (![...NEVER_FROM_SYSTEM].some((name) => existsSync(join(folder, name)))) return folder;
  mkdirSync(mirror);
  for (const name of readdirSync(folder)) {
    if (!NEVER_FROM_SYSTEM.has(name)) symlinkSync(join(folder, name), join(mirror, name));
  }
  return mirror;
}
