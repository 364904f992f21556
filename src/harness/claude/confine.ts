import { lstatSync, realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { followLinks } from "../../system/paths.ts";
import type { Request } from "./output.ts";
import { denial, permit } from "./requests.ts";

export const WRITING_TOOLS = ["Write", "Edit"];
/** Claude Code runs commands that these name, itself or through git, which takes a folder with a HEAD for its own. */
const CONFIGURATION = /^(?:\.claude(?:\.json)?|\.mcp\.json|\.git|HEAD)$/i;

/** Answers a hardened turn's request to use a tool. Only a write to a plain file inside `directory` is let through. */
export function confine({ tool_name: tool = "", input }: Request, directory: string): object {
  const path = WRITING_TOOLS.includes(tool) && input?.file_path;
  const target = typeof path === "string" && targetInside(directory, path);
  if (!target) return denial(`This turn may do nothing but read, and write ordinary files inside ${directory}.`);
  // Claude Code gets the very path that was checked, so that it cannot read the model's in another way.
  return permit({ ...input, file_path: target });
}

function targetInside(directory: string, path: string): string | undefined {
  try {
    const target = followLinks(resolve(directory, path));
    const parts = relative(realpathSync(directory), target).split(sep);
    const file = lstatSync(target, { throwIfNoEntry: false });
    const isPlain = !file || (file.isFile() && file.nlink === 1);
    const isBarred = (part: string) => part === ".." || part !== part.trim() || CONFIGURATION.test(part);
    return isPlain && !parts.some(isBarred) ? target : undefined;
  } catch {
    return undefined;
  }
}
