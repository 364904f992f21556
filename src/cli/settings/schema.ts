import * as z from "zod/mini";
import { harnesses, harnessNamed, harnessNames } from "../../harness/registry.ts";
import { RelayError } from "../../system/errors.ts";
import { parseChord } from "../../terminal/chord.ts";

export interface Setting<Value = unknown> {
  /** In commands. */
  name: string;
  /** In config.json. */
  key: string;
  /** As it would stand in config.json. */
  initial: string | string[];
  /** From what stands in config.json to what Relay uses. Throws a `RelayError`. */
  read(stored: unknown): Value;
  /** From the words after `relay config set KEY` to what stands in config.json. */
  fromWords(words: string[]): string | string[];
}

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000 };
/** A timer cannot wait longer than 2^31 ms, which is nearly 25 days. */
const LONGEST_HOURS = 576;

export const switchKey = setting({
  name: "switch-key",
  key: "switchKey",
  initial: "ctrl+q",
  read(stored) {
    const text = shaped(z.string(), stored, "a key chord such as ctrl+g, or none");
    return text.trim().toLowerCase() === "none" ? undefined : parseChord(text);
  },
  fromWords: (words) => words.join(" ").trim(),
});

export const ring = setting({
  name: "harnesses",
  key: "harnesses",
  initial: harnessNames,
  read(stored) {
    const names = shaped(
      z.array(z.string()).check(z.minLength(1)),
      stored,
      `a list such as ${JSON.stringify(harnessNames)}`,
    );
    return [...new Set(names.map((name) => harnessNamed(name).name))];
  },
  fromWords: (words) => [...new Set(words.flatMap((word) => word.toLowerCase().match(/[^\s,]+/g) ?? []))],
});

export const keepWarm = setting({
  name: "keep-warm",
  key: "keepWarm",
  initial: "15m",
  read(stored) {
    if (stored === "0" || stored === 0) return 0;
    const expected = `0, or a time such as 90s, 15m or 2h, up to ${LONGEST_HOURS}h`;
    const [amount, unit] = shaped(z.string(), stored, expected).split(/(?<=^\d+(?:\.\d+)?)(?=[smh]$)/);
    const ms = Number(amount) * UNIT_MS[shaped(z.enum(["s", "m", "h"]), unit, expected, stored)];
    return shaped(z.number().check(z.lte(LONGEST_HOURS * UNIT_MS.h)), ms, expected, stored);
  },
  fromWords: (words) => words.join("").toLowerCase(),
});

export const onLimit = setting({
  name: "on-limit",
  key: "onLimit",
  initial: "notify",
  read: (stored) => shaped(z.enum(["notify", "switch"]), stored, "notify or switch"),
  fromWords: (words) => words.join(" ").toLowerCase(),
});

export function defaultArgs(harness: string): Setting<string[]> {
  return {
    name: `${harness}-args`,
    key: `${harness}Args`,
    initial: [],
    read: (stored) => shaped(z.array(z.string()), stored, 'a list of arguments such as ["--model", "NAME"]'),
    fromWords: (words) => words,
  };
}

export const settings: readonly Setting[] = [
  switchKey,
  ring,
  keepWarm,
  onLimit,
  ...harnesses.map(({ name }) => defaultArgs(name)),
];

function setting<Value>(definition: Setting<Value>): Setting<Value> {
  return definition;
}

function shaped<T>(schema: z.ZodMiniType<T>, value: unknown, expected: string, stored = value): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new RelayError(`${JSON.stringify(stored)} is not a valid value.`, `Use ${expected}.`);
}
