import { describe, expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Rig } from "../rig/index.ts";
import { seed } from "./helpers.ts";

const SHELLS = [
  { shell: "bash", flags: ["--norc"], setup: 'eval "$(relay completion bash)"' },
  { shell: "zsh", flags: ["-f"], setup: 'autoload compinit; compinit -u; eval "$(relay completion zsh)"' },
  { shell: "fish", flags: [], setup: "set fish_autosuggestion_enabled 0; relay completion fish | source" },
];

describe.each(SHELLS)("$shell", ({ shell, flags, setup }) => {
  test.if(Bun.which(shell) !== null)("completes commands, options, values, ids and paths", async () => {
    await using rig = await Rig.create({ harnesses: [] });
    const id = seed(rig, ["a task"]).slice(0, 8);
    mkdirSync(join(rig.project, "folder"));
    writeFileSync(join(rig.project, "notes.md"), "");
    // Without this folder, fish starts to read every manual page.
    mkdirSync(join(rig.home, ".local/share/fish/generated_completions"), { recursive: true });
    const terminal = rig.terminal([shell, ...flags]);
    terminal.type(`${setup}; echo READY | tr A-Z a-z\r`);
    await terminal.waitFor("ready");

    for (const [typed, completed] of [
      ["hist", "history"],
      ["ask --wi", "ask --with"],
      ["ask --json --with op", "ask --json --with opencode"],
      ["config set keep", "config set keep-warm"],
      ["thread ", `thread ${id}`],
      ["codex fo", "codex folder/"],
      ["export --out no", "export --out notes.md"],
    ]) {
      terminal.type(`relay ${typed}\t`);
      await terminal.waitFor(`relay ${completed}`);
      terminal.press("ctrl+u");
      await terminal.waitForGone(`relay ${completed}`);
    }
    expect(terminal.screen()).not.toMatch(/error|not found/i);
  });
});
