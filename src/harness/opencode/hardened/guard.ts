// Runs inside a hardened OpenCode server. An agent's permissions lose to the allow rules stored in a session, and
// follow no symbolic link, so this is what holds. Relay writes this file out as it stands: it imports nothing of Relay's.
import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";

interface Options {
  /** The real path of the one folder that may be written. */
  writable?: string;
  /** The user's provider packages. */
  packages: string[];
}

/** A file by one of these names would have a later run of OpenCode or git execute or fetch something. */
const CONFIGURATION = /(^|\/)(\.git|\.opencode|opencode\.jsonc?)(\/|$)/i;

export default {
  id: "relay-guard",
  async server({ directory, worktree }: { directory: string; worktree: string }, { writable, packages }: Options) {
    blankImports(packages);
    // Outside a repository, the worktree is the root.
    const readable = realpathSync(worktree === "/" ? directory : worktree);

    const requireInside = (folder: string, path: unknown): string => {
      // After a link, the system reads `..` differently than `resolve` does.
      if (typeof path !== "string" || path.split("/").includes("..")) throw new Error("Give a path without `..`.");
      const inner = relative(folder, realPath(resolve(directory, path)));
      if (inner.split("/")[0] === "..") throw new Error(`${path} is outside ${folder}.`);
      return inner;
    };
    const requireWritable = (path: unknown): void => {
      if (!writable) throw new Error("This turn is read-only.");
      const inner = requireInside(writable, path);
      const links = lstatSync(join(writable, inner), { throwIfNoEntry: false })?.nlink ?? 1;
      if (links > 1 || CONFIGURATION.test(inner)) throw new Error(`${path} cannot be written in this turn.`);
    };

    return {
      async config(config: object): Promise<void> {
        // The name tells Relay that this plugin runs. The rest undoes what an administrator's configuration adds.
        Object.assign(config, { username: "relay-guard", mcp: {}, lsp: false, formatter: false, instructions: [] });
      },
      async "tool.execute.before"({ tool }: { tool: string }, { args }: { args: Record<string, unknown> }) {
        if (tool === "read") requireInside(readable, args.filePath);
        else if (tool === "grep" || tool === "glob") requireInside(readable, args.path ?? ".");
        else if (tool === "write" || tool === "edit") requireWritable(args.filePath);
        else if (tool === "apply_patch") for (const path of patchedPaths(String(args.patchText))) requireWritable(path);
        // OpenCode turns a call of an unknown tool into this one, which only says so.
        else if (tool !== "invalid") throw new Error(`${tool} cannot be used in this turn.`);
      },
    };
  },
};

/**
 * At its first turn OpenCode 1.19 imports the project's plugins, even with the project's configuration turned off.
 * From here on, every module on disk is empty, other than those of the providers.
 */
function blankImports(packages: string[]): void {
  const places = packages.map((name) =>
    name.startsWith("file:") ? RegExp.escape(dirname(Bun.fileURLToPath(name))) : `.*/packages/${RegExp.escape(name)}`,
  );
  const filter = new RegExp(`^(?!${["/\\$bunfs/", ...places].join("|")})/`);
  Bun.plugin({
    name: "relay-guard",
    setup: (build) => void build.onLoad({ filter }, () => ({ contents: "", loader: "js" })),
  });
}

/** Where a path leads, whether or not its end exists yet. A link that leads nowhere throws. */
function realPath(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  return join(realPath(dirname(path)), basename(path));
}

function patchedPaths(patch: string): string[] {
  return patch.split("\n").flatMap((line) => /^\s*\*\*\* (?:\w+ File|Move to):(.*)/s.exec(line)?.[1]?.trim() ?? []);
}
