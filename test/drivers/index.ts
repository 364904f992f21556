import type { HarnessName } from "../rig/index.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import type { Driver } from "./driver.ts";
import { opencode } from "./opencode.ts";

export type { Driver };
export { claude, codex, opencode };

export const drivers = [codex, opencode, claude] as (Driver & { name: HarnessName })[];

/** Each harness with another to switch to. OpenCode is never that other, being the slowest to start. */
export const pairs = drivers.map((driver) => ({
  name: driver.name,
  driver,
  other: (driver === codex ? claude : codex) as Driver & { name: HarnessName },
}));
