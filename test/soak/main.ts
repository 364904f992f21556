// Usage: npm run soak -- [TURNS]
// One workspace makes a turn and a switch, over and over, in the real harnesses. Fails if Relay leaks. Linux only.
import { claude, codex, type Driver, drivers } from "../drivers/index.ts";
import { Rig } from "../rig/index.ts";
import { anonymousMb, descriptorCount } from "../rig/usage.ts";
import { configure, launch, nothingLivesOn, say, storedMarks, switchTo } from "../workspace/journey.ts";

const SAMPLES = 10;
/** Long enough for an idle Relay to collect its garbage and give the pages back. */
const REST_MS = 12_000;
/** What each may rise by over half a run. Garbage alone moves the memory by a few MB. */
const SLACK = { memoryMb: 4, descriptors: 2, processes: 0 };

const [turns = 1000] = Bun.argv.slice(2).map(Number);
const problems = [
  ...(await soak("Warm", drivers, turns, {})),
  // Each switch then starts one harness and stops another, which is where descriptors and processes would be left.
  ...(await soak("Cold", [codex, claude], turns / 5, { keepWarm: "0" })),
];
console.log(problems.join("\n") || "No leak of memory, descriptors or processes.");
process.exit(problems.length > 0 ? 1 : 0);

async function soak(title: string, ring: Driver[], turns: number, settings: object): Promise<string[]> {
  await using rig = await Rig.create();
  configure(rig, ring, { ...settings });
  const terminal = await launch(rig, ring[0], { kitty: true });
  const marks: string[] = [];
  const samples = [];
  // Whole laps, so that every sample is taken with the same harness on screen.
  const laps = Math.ceil(turns / SAMPLES / ring.length);
  while (samples.length < SAMPLES) {
    for (let step = 1; step <= laps * ring.length; step++) {
      marks.push(`t${marks.length}x`);
      await say(rig, terminal, marks.at(-1));
      await switchTo(terminal, ring[step % ring.length]);
      // The rig would keep them all, and each holds the whole conversation.
      rig.model.requests.length = 0;
      terminal.output = "";
    }
    await Bun.sleep(REST_MS);
    const { pid } = terminal;
    const processes = rig.processes().length;
    samples.push({ turns: marks.length, memoryMb: anonymousMb(pid), descriptors: descriptorCount(pid), processes });
    console.log(title, JSON.stringify(samples.at(-1)));
  }
  terminal.close();
  await nothingLivesOn(rig);

  const problems = Bun.deepEquals(storedMarks(rig), marks) ? [] : [`${title}: the store lacks a turn, or repeats one`];
  for (const [what, slack] of Object.entries(SLACK)) {
    // The least of three, since a sample can catch garbage or a passing child.
    const [before, after] = [samples.slice(2, 5), samples.slice(-3)].map((three) =>
      Math.min(...three.map((sample) => sample[what])),
    );
    if (after - before > slack) problems.push(`${title}: ${what} rose from ${before} to ${after}`);
  }
  return problems;
}
