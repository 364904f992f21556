import { join, resolve } from "node:path";
import * as z from "zod/mini";
import type { UserArgs } from "./args.ts";
import { homePath, parseJson, readJson } from "./home.ts";

const MANAGED_FOLDER = process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";
const settings = z.object({ disableAllHooks: z.optional(z.boolean()), allowManagedModsOnly: z.optional(z.boolean()) });

export const POLICY = "your organization's policy forbids it";

/**
 * Why Claude Code will not load the mod, where that shows beforehand. It gives no sign of skipping a mod, so what this
 * misses is found only by waiting.
 */
export function obstacleToMod(args: UserArgs, directory: string): string | undefined {
  if (args.has("--safe-mode") || isSet(process.env.CLAUDE_CODE_SAFE_MODE)) return "it is in safe mode";
  if (args.has("--bare") || isSet(process.env.CLAUDE_CODE_SIMPLE)) return "it is in bare mode";
  const managed = readJson(join(MANAGED_FOLDER, "managed-settings.json"), settings);
  if (managed?.disableAllHooks || managed?.allowManagedModsOnly) return POLICY;

  const given = args.valueOf("--settings");
  const files = [
    join(directory, ".claude", "settings.local.json"),
    join(directory, ".claude", "settings.json"),
    homePath("settings.json"),
  ];
  const strongestFirst = [
    managed,
    given ? (parseJson(given, settings) ?? readJson(resolve(directory, given), settings)) : undefined,
    ...(args.has("--setting-sources", "--restricted") ? [] : files.map((file) => readJson(file, settings))),
  ];
  const decisive = strongestFirst.find((layer) => layer?.disableAllHooks !== undefined);
  return decisive?.disableAllHooks ? "disableAllHooks is set" : undefined;
}

function isSet(variable: string | undefined): boolean {
  return /^(?:1|true|yes|on)$/i.test(variable ?? "");
}
