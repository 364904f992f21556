import { expect } from "bun:test";
import { join } from "node:path";
import type { GatewayCommand } from "../../../src/harness/harness.ts";
import type { Rig } from "../../rig/index.ts";
import type { Findings, Plan } from "./probe.ts";

export const gateway: GatewayCommand = {
  command: [process.execPath, join(import.meta.dir, "tools.ts")],
  env: { TOKEN: "s3cret" },
};

export function probeCommand(plan: Plan): string[] {
  return [process.execPath, join(import.meta.dir, "probe.ts"), JSON.stringify(plan)];
}

export async function probe(rig: Rig, plan: Plan, cwd = "."): Promise<Findings> {
  const { stdout, stderr } = await rig.run(probeCommand(plan), { cwd });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

export function patchAdding(path: string): string {
  return `*** Begin Patch\n*** Add File: ${path}\n+hello\n*** End Patch`;
}
