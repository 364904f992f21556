import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { claude, drivers } from "../test/drivers/index.ts";
import { Rig } from "../test/rig/index.ts";
import { launch, say, turnsEnded } from "../test/workspace/journey.ts";
import { growth, growthHeading } from "./growth.ts";
import { timed } from "./report.ts";
import { SETTLE_MS } from "./typing.ts";

/** Takes or prints as many bytes as each line asks for, so that only Relay and the terminal do any work. */
const EDITOR_SCRIPT = String.raw`#!/bin/sh
stty raw -echo
echo editing
while read -r job bytes serial; do
  if [ "$job" = take ]; then head -c "$bytes" >/dev/null; else yes "$(printf '\r\033[32mgreen\033[0m é')" | head -c "$bytes"; fi
  printf '\033[0m\r\ndone %s.\r\n' "$serial"
done
`;

const PARAGRAPH = `${"A few words more. ".repeat(22)}\n\n`;

export async function workspaceGrowth(): Promise<void> {
  growthHeading("The workspace");
  await bytesThrough();
  for (const driver of drivers) {
    await using rig = await Rig.create();
    const terminal = await launch(rig, driver);
    await say(rig, terminal, "warm");
    await growth(
      `A turn with a long reply, ${driver.label}`,
      [4000, "characters"],
      async (length) => async () => {
        const end = `end ${rig.model.requests.length}.`;
        const undo = rig.model.script(() => ({ text: PARAGRAPH.repeat(length / PARAGRAPH.length) + end }));
        await terminal.submit("go on");
        const elapsed = await timed(() => terminal.waitFor(end));
        await turnsEnded(rig);
        undo();
        await Bun.sleep(SETTLE_MS);
        return elapsed;
      },
      3,
    );
  }
}

async function bytesThrough(): Promise<void> {
  await using rig = await Rig.create({ harnesses: ["claude"] });
  const EDITOR = join(rig.bin, "counting");
  writeFileSync(EDITOR, EDITOR_SCRIPT, { mode: 0o755 });
  const terminal = await launch(rig, claude, { env: { EDITOR } });
  await say(rig, terminal, "warm");
  terminal.press("ctrl+g");
  await terminal.waitFor("editing");

  let serial = 0;
  const job = (name: string, bytes: number, input = "") => {
    terminal.output = "";
    terminal.type(`${name} ${bytes} ${++serial}\n${input}`);
    return timed(() => terminal.waitFor(`done ${serial}.`));
  };
  const taking = (input: string) => () => job("take", input.length, input);
  await growth("A paste", [100_000, "bytes"], async (bytes) => taking(`\x1b[200~${"x".repeat(bytes)}\x1b[201~`));
  await growth("A paste that the terminal does not mark", [10_000, "bytes"], async (bytes) =>
    taking("x".repeat(bytes)),
  );
  await growth("Coloured output", [300_000, "bytes"], async (bytes) => () => job("print", bytes));
}
