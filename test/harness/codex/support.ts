import { expect } from "bun:test";
import { join } from "node:path";
import type { GatewayCommand } from "../../../src/harness/harness.ts";
import type { Rig } from "../../rig/index.ts";
import type { Findings, Plan } from "./probe.ts";
import { schemaOf } from "./schema.ts";

export const gateway: GatewayCommand = {
  command: [process.execPath, join(import.meta.dir, "tools.ts")],
  env: { TOKEN: "s3cret" },
};

export function probeCommand(plan: Plan): string[] {
  return [process.execPath, join(import.meta.dir, "probe.ts"), JSON.stringify(plan)];
}

/** Also checks each request that Relay sends against Codex's schema. */
export async function probe(rig: Rig, plan: Plan, cwd = "."): Promise<Findings> {
  const [{ stdout, stderr }, schema] = await Promise.all([rig.run(probeCommand(plan), { cwd }), schemaOf(rig)]);
  expect(stderr).toBe("");
  const findings: Findings = JSON.parse(stdout);
  for (const { method = "", params } of findings.sent) {
    expect(schema.objections(params, schema.params("ClientRequest", method), method)).toEqual([]);
  }
  return findings;
}

export function patchAdding(path: string): string {
  return `*** Begin Patch\n*** Add File: ${path}\n+hello\n*** End Patch`;
}
