import { describe, expect, test } from "bun:test";
import { HARNESSES, type HarnessName, READY, Rig } from "./index.ts";

/** Plain `codex` would copy itself into the rig's home to start a daemon. */
const BARE: Record<HarnessName, string[]> = {
  codex: ["codex", "--no-daemon"],
  opencode: ["opencode"],
  claude: ["claude"],
};

describe.each([...HARNESSES])("bare %s", (harness) => {
  test("answers on screen, holds a reply until it is released, and runs a command", async () => {
    await using rig = await Rig.create();
    const terminal = rig.terminal(BARE[harness], { kitty: true });
    await terminal.waitFor(READY[harness]);
    expect(terminal.modes.alternateScreen).toBe(true);

    await terminal.submit("Hello MARK-one");
    await terminal.waitFor("echo hello mark-one");
    expect(terminal.modes.kittyFlags).toBeGreaterThan(0);

    await terminal.submit("RECALL HOLD:second");
    const held = await rig.model.waitFor("HOLD:second");
    expect(held.state).toBe("open");
    rig.model.release("second");
    await terminal.waitFor("recalled [one]");

    await terminal.submit("RUN:`echo $HOME`");
    await terminal.waitFor("tool finished");
    const turns = rig.model.turns(harness);
    expect(turns.map((request) => request.prompt)).toEqual([
      "Hello MARK-one",
      "RECALL HOLD:second",
      "RUN:`echo $HOME`",
      "RUN:`echo $HOME`",
    ]);
    expect(turns.at(-1)?.toolResult).toContain(rig.home);
  });
});
