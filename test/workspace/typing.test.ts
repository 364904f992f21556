import { expect, test } from "bun:test";
import type { StartupPhase } from "../../src/harness/events.ts";
import { InputSplitter } from "../../src/terminal/input.ts";
import { Pty } from "../../src/terminal/pty.ts";
import { Typing } from "../../src/workspace/typing.ts";

function composer(isAsked = () => false, phase: StartupPhase = "ready") {
  const typing = new Typing(new Pty({ columns: 80, rows: 24 }), isAsked);
  typing.enter(phase);
  const keys = new InputSplitter(
    (input) => typing.send(input),
    () => false,
  );
  return { typing, keys };
}

test.each([
  ["one\rtwo!\x7f", "two"],
  ["one\x1b[13;2utwo\nthree", "one\ntwo\nthree"],
  ["one\ntwo\x15", "one"],
  ["one\x15", ""],
  ["one\x1b[57414utwo", "two"], // the keypad's Enter
  ["\x1b[104u\x1b[104;1:3u\x1b[105:73;2u\x1b[0;;229u\x1b[97;5u\x1b[57441;2u", "hIå"], // every key as a sequence
  ["\x1b[200~a\xf0\x9f\x98\x80\x1b[201~\x7f", "a"],
])("the keys %j leave the draft %j", (bytes, draft) => {
  const { typing, keys } = composer();
  keys.push(bytes);
  expect(typing.draft).toBe(draft);
});

test.each(["\r", "\x1b[57414u", "\x1b[13;5u", "\t", "\n"])("until the gate stands, text passes and %j waits", (key) => {
  const { typing, keys } = composer(undefined, "composer");
  keys.push("hi!\x7f");
  expect([typing.draft, typing.isHolding]).toEqual(["hi", false]);
  keys.push(key);
  expect([typing.draft, typing.isHolding]).toEqual(["hi", true]);
});

test("answering an approval leaves the draft as it was", () => {
  let isAsked = false;
  const { typing, keys } = composer(() => isAsked);
  keys.push("draft");
  isAsked = true;
  keys.push("y\r");
  expect(typing.draft).toBe("draft");
});
