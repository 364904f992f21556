import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { plainText } from "../../src/system/input.ts";
import { Rig } from "../rig/index.ts";
import { refused, writeConfig } from "./helpers.ts";

/** Bun takes over half of this to start. Only Linux enforces it. */
const MEMORY_CAP = process.platform === "linux" ? "ulimit -d 400000;" : "";

const notUtf8 = (text: string) => [
  Buffer.from(`\ufeff${text}`, "utf16le"),
  Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  Buffer.from(text.replace("é", "e"), "utf16le"),
  Buffer.from(text, "latin1"),
];

test("input without an end, or past a limit, is refused under a memory cap", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const config = "mkdir -p ~/data; rm -rf ~/data/*; cd ~/data; export RELAY_DATA_DIR=~/data;";
  const cases = {
    "yes | relay ask": "The piped input is over the limit of 1 MiB.",
    "relay ask </dev/zero": "over the limit of 1 MiB.",
    "yes | head -c 1048576 | relay ask and these words": "The message is over the limit of 1 MiB.",
    "yes | relay send --to codex:a": "over the limit of 64 KiB.",
    "relay send --to codex:a --message-file /dev/zero": '"/dev/zero" is over the limit of 64 KiB.',
    "relay send --to codex:a --message-file <(yes)": "over the limit of 64 KiB.",
    [`${config} dd of=config.json bs=1048576 seek=4096 count=0; relay config`]: "json is over the limit of 64 KiB.",
    [`${config} yes [ | head -n 30000 >config.json; relay config`]: "deeper than the limit of 32 levels.",
    [`${config} ln -s /dev/zero config.json; relay config`]: "not a regular file.",
    [`${config} mkfifo config.json; relay config`]: "not a regular file.",
    [`${config} mkdir config.json; relay config`]: "not a regular file.",
  };
  for (const [command, words] of Object.entries(cases)) {
    expect((await rig.run(["bash", "-c", `${MEMORY_CAP} ${command}`])).stderr, command).toContain(words);
  }
  expect(existsSync(rig.dataDir)).toBe(false);
});

test("a prompt that is empty or not UTF-8 is refused before anything is stored", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  expect(await refused(rig, ["ask"], { stdin: "\ufeff \r\n" })).toContain("no message");
  for (const stdin of notUtf8("café")) {
    expect(await refused(rig, ["ask", "see"], { stdin })).toMatch(/piped input is not UTF-8 text.*Save it as UTF-8/);
  }
  expect(existsSync(rig.dataDir)).toBe(false);
});

test("settings that are not UTF-8 are refused, and not rewritten", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  for (const bytes of notUtf8('{"claudeArgs": ["café"]}')) {
    writeConfig(rig, bytes);
    expect(await refused(rig, ["config", "reset"])).toContain("config.json is not UTF-8 text");
    expect(readFileSync(join(rig.dataDir, "config.json"))).toEqual(bytes);
  }
});

test("a mistake in the settings is located", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const cases = {
    '{"mcp": "on"}\n{"mcp": "off"}': 'line 2, from `{"mcp": "off"}`',
    '{\n"mcp": “off”\n}': "curly quotes in line 2",
    '{\n# mine\n"mcp": "off"}': "line 2, from `# mine`",
    '{\n"mcp": "off"\n"onLimit": "switch"}': 'line 2, from `"mcp": "off"`',
    '"mcp": "off"': "does not begin with {",
    '{"mcp": "off"': "does not end with }",
  };
  for (const [text, words] of Object.entries(cases)) {
    writeConfig(rig, text);
    expect(await refused(rig, ["config"])).toContain(words);
  }
});

test("a stray control character takes no text with it", () => {
  expect(plainText("\r\nsaid â€\x9d and \x1b[31mmore\x1b[0m\r\nend\r\n")).toBe("said â€\x9d and more\nend");
});
