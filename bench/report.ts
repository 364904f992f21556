export interface Bench {
  /** The peer's executable, if one was given. */
  peer: string | undefined;
}

export interface Figures {
  relay: number;
  bare?: number;
  peer?: number;
}

type Contenders = { [Name in keyof Figures]: (() => Promise<number>) | undefined };

/** Each contender's median. They take turns, so that a change in the machine's load falls on all of them. */
export async function compare(rounds: number, contenders: Contenders): Promise<Figures> {
  const samples = new Map<string, number[]>();
  // The first round fills caches, and does not count.
  for (let round = 0; round <= rounds; round++) {
    for (const [name, measure] of Object.entries(contenders)) {
      const value = await measure?.();
      if (value !== undefined && round > 0) samples.getOrInsert(name, []).push(value);
    }
  }
  return Object.fromEntries([...samples].map(([name, values]) => [name, median(values)])) as unknown as Figures;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export function heading(title: string): void {
  console.log(`\n| ${title} | Relay | Bare | Peer |\n|---|---|---|---|`);
}

/** One row of a Markdown table, with Relay's figure as a multiple of each other one. */
export function report(what: string, { relay, bare, peer }: Figures, unit = "ms"): void {
  const show = (value: number) => `${value.toFixed(Math.abs(value) < 10 ? 2 : 0)} ${unit}`;
  const beside = (other?: number) => (other === undefined ? "" : `${show(other)} (${(relay / other).toFixed(2)}x)`);
  console.log(`| ${what} | ${show(relay)} | ${beside(bare)} | ${beside(peer)} |`);
}
