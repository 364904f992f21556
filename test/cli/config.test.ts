import { expect, test } from "bun:test";
import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { caveatOf, describeChord, parseChord } from "../../src/terminal/chord.ts";
import { Rig } from "../rig/index.ts";
import { json, ok, refused, writeConfig } from "./helpers.ts";

test("every setting is set, read and reset", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const defaults = await json(rig, ["config"]);
  const changes: [string, string[], string][] = [
    ["switch-key", ["shift+return"], "shift+return"],
    ["harnesses", ["claude,", "Codex"], "claude,codex"],
    ["keep-warm", ["0"], "0"],
    ["on-limit", ["switch"], "switch"],
    ["codex-args", ["--model", "a b"], "--model 'a b'"],
  ];
  for (const [key, words, shown] of changes) {
    await ok(rig, ["config", "set", key, ...words]);
    expect(await ok(rig, ["config", "get", key])).toBe(`${shown}\n`);
  }
  const path = join(rig.dataDir, "config.json");
  expect(await Bun.file(path).json()).toMatchObject({ version: 1, harnesses: ["claude", "codex"], keepWarm: "0" });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  for (const [key] of changes) await ok(rig, ["config", "reset", key]);
  expect(await json(rig, ["config"])).toEqual(defaults);
  expect(await Bun.file(path).json()).toEqual({ version: 1 });
});

test("a bad value is refused, and an odd key is saved with a note", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const bad = [
    ["switch-key", "ctrl+nope", "not a key"],
    ["keep-warm", "15", "15m"],
    ["keep-warm", "9999h", "576h"],
    ["harnesses", "vim", "no harness"],
    ["on-limit", "panic", "notify or switch"],
    ["codex-args", "--model x", "each argument apart"],
    ["colour", "red", "no setting"],
  ] as const;
  for (const [key, value, words] of bad) expect(await refused(rig, ["config", "set", key, value])).toContain(words);
  expect(await rig.run(["relay", "config", "set", "switch-key", "x"])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("ordinary typing"),
  });
});

test("the file is read as people save it", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const files = {
    '{"version":1,"switchKey":"ctrl+g"}': "ctrl+g",
    '\ufeff{\r\n  "version": 1,\r\n  "switchKey": "Ctrl+G"\r\n}\r\n': "Ctrl+G",
    '// mine\n{ "switchKey": "f7", /* for Zellij */ }': "f7",
    '{"switch-key": "f8"}': "f8",
    "": "ctrl+q",
    "// nothing yet": "ctrl+q",
  };
  for (const [text, key] of Object.entries(files)) {
    writeConfig(rig, text);
    expect(await ok(rig, ["config", "get", "switch-key"])).toBe(`${key}\n`);
    await ok(rig, ["config", "set", "keep-warm", "1h"]);
    expect(await json(rig, ["config"])).toMatchObject({ switchKey: key, keepWarm: "1h" });
  }
});

test.each(['"ctrl+nope"', "ctrl+g", "7", '"ctrl+g'])("switchKey %s is named, and reset alone", async (value) => {
  await using rig = await Rig.create({ harnesses: [] });
  const around = (line: string): string => `{\n  // mine\n  "keepWarm": "1h",\n${line}  "other": {"a": [1, 2]}\n}\n`;
  const path = writeConfig(rig, around(`  "switchKey": ${value},\n`));
  const error = await refused(rig, ["config"]);
  expect(error).toContain(path);
  expect(error).toContain('"switchKey"');
  await ok(rig, ["config", "reset", "switch-key"]);
  expect(readFileSync(path, "utf8")).toBe(around(""));
});

test("a bare reset keeps all that can be read, and the original", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const broken = '{\n"switchKey": "f7"\n"onLimit": "panic",\n"keepWarm": 1h,\n"harnesses": ["claude"]';
  const path = writeConfig(rig, broken);
  await refused(rig, ["config", "set", "keep-warm", "2h"]);
  await ok(rig, ["config", "reset"]);
  expect(await Bun.file(path).json()).toEqual({ version: 1, switchKey: "f7", harnesses: ["claude"] });
  const backups = readdirSync(rig.dataDir).filter((name) => name.endsWith(".bak"));
  expect(backups.map((name) => readFileSync(join(rig.dataDir, name), "utf8"))).toEqual([broken]);
});

test("a newer Relay's file is left alone", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const path = writeConfig(rig, '{"version":2,"switchKey":"f7"}');
  expect(await refused(rig, ["config", "reset", "switch-key"])).toContain('"version" is 2');
  expect(readFileSync(path, "utf8")).toBe('{"version":2,"switchKey":"f7"}');
});

test("a link into dotfiles stays a link", async () => {
  await using rig = await Rig.create({ harnesses: [] });
  const [link, target] = [join(rig.dataDir, "config.json"), join(rig.home, "relay.json")];
  mkdirSync(rig.dataDir, { recursive: true });
  symlinkSync("../../../relay.json", link);
  await ok(rig, ["config", "set", "switch-key", "f7"]);
  await ok(rig, ["config", "set", "switch-key", "f8"]);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(await Bun.file(target).json()).toEqual({ version: 1, switchKey: "f8" });
});

test.each([
  ["Opt + Page Down", "Alt+Pagedown", undefined],
  ["g+control", "Ctrl+G", undefined],
  ["f7", "F7", undefined],
  ["ctrl+/", "Ctrl+/", undefined],
  ["alt+minus", "Alt+-", undefined],
  ["alt++", "Alt++", undefined],
  ["ArrowUp", "Up", "typing"],
  ["shift+a", "Shift+A", "typing"],
  ["ctrl+c", "Ctrl+C", "typing"],
  ["shift+enter", "Shift+Return", "kitty"],
  ["ctrl+i", "Ctrl+I", "kitty"],
  ["cmd+k", "Super+K", "kitty"],
  ["numpad5", "Kp5", "kitty"],
  ["VolumeMute", "Mutevolume", "kitty"],
  ["RightCtrl", "Ctrl+Rightcontrol", "kitty"],
])("the chord %s is %s", (text, label, caveat) => {
  const chord = parseChord(text);
  expect(describeChord(chord)).toBe(label);
  expect(parseChord(label)).toEqual(chord);
  expect(/typing|kitty/.exec(caveatOf(chord) ?? "")?.[0]).toBe(caveat);
});
