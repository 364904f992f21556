import { compare } from "./report.ts";

const FACTOR = 10;

export function growthHeading(title: string): void {
  console.log(`\n| ${title} | Usual size | Usual | Ten times | Ratio |\n|---|---|---|---|---|`);
}

/**
 * Times one job at its usual size and at ten times that, in turns. `prepare` makes a fresh input of the size that it is
 * given, and returns what times the job on it.
 */
export async function growth(
  what: string,
  [usual, unit]: [size: number, unit: string],
  prepare: (size: number) => Promise<() => Promise<number>>,
  rounds = 5,
): Promise<void> {
  const [bare, relay] = [await prepare(usual), await prepare(usual * FACTOR)];
  const { bare: small = Number.NaN, relay: large } = await compare(rounds, { bare, relay });
  const times = [small, large].map((time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`).join(" | ");
  console.log(`| ${what} | ${usual.toLocaleString("en")} ${unit} | ${times} | ${(large / small).toFixed(1)}x |`);
}
