import { MANIFEST_FILE, type Manifest } from "../manifest.ts";
import type { AdapterRecord } from "../records.ts";
import { labelsOf, permissionsOf, secretsPassedOn } from "../review.ts";
import type { Source } from "../source.ts";

export interface FileChange {
  path: string;
  change: Change;
}

type Change = "Adds" | "Changes" | "Removes";

/** How a plan differs from the installed manifest, in sentences. */
export function manifestChanges(before: Manifest, after: Manifest): string[] {
  const toolsOf = ({ tools }: Manifest) => new Map(tools.map((tool) => [tool.name, tool]));
  const tools = differences(toolsOf(before), toolsOf(after)).map(({ key, change, was, is }) => {
    if (!was || !is || labelsOf(was) === labelsOf(is)) return `${change} the tool ${key}.`;
    const warning = was.irreversible ? " It will run without your yes." : "";
    return `Changes the tool ${key} from "${labelsOf(was)}" to "${labelsOf(is)}".${warning}`;
  });
  const entries = (noun: string, field: "settings" | "asks") =>
    differences(new Map(Object.entries(before[field])), new Map(Object.entries(after[field]))).map(
      ({ key, change }) => `${change} the ${noun} ${key}.`,
    );
  const grantsOf = (manifest: Manifest) => new Map(permissionsOf(manifest).map((sentence) => [sentence, true]));
  const permissions = differences(grantsOf(before), grantsOf(after)).map(
    ({ key, is }) => `${is ? "New permission" : "No longer needed"}: ${key}`,
  );
  return [...tools, ...entries("setting", "settings"), ...entries("question", "asks"), ...permissions];
}

/** What becomes of all that the person gave the installed version. */
export function consequencesOf(installed: AdapterRecord, plan: Manifest): string[] {
  const { manifest, allowed, isEnabled } = installed;
  return [
    allowed.length > 0 && `Your standing yes for ${allowed.join(", ")} lapses, since it was given to other code.`,
    ...secretsPassedOn(installed, plan),
    !isEnabled && `${manifest.name} is disabled now, and will be enabled.`,
  ].filter((sentence) => sentence !== false);
}

/** Leaves out the manifest, which Relay writes. */
export function fileChanges(before: Source | undefined, after: Source): FileChange[] {
  const prefix = `${after.manifest.name}/`;
  return differences(before?.files ?? new Map(), after.files)
    .map(({ key, change }) => ({ path: key.slice(prefix.length), change }))
    .filter(({ path }) => path !== MANIFEST_FILE);
}

function differences<T>(before: Map<string, T>, after: Map<string, T>) {
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((key) => {
    const [was, is] = [before.get(key), after.get(key)];
    const change: Change = was === undefined ? "Adds" : is === undefined ? "Removes" : "Changes";
    return Bun.deepEquals(was, is) ? [] : [{ key, change, was, is }];
  });
}
