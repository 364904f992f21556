import { expect, test } from "bun:test";
import { InputSplitter } from "../../src/terminal/input.ts";
import { Pty } from "../../src/terminal/pty.ts";
import { Typing } from "../../src/workspace/typing.ts";

function composer(isAsked = () => false) {
  const typing = new Typing(new Pty({ columns: 80, rows: 24 }), isAsked);
  typing.enter("ready");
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
])("the keys %j leave the draft %j", (bytes, draft) => {
  const { typing, keys } = composer();
  keys.push(bytes);
  expect(typing.draft).toBe(draft);
});

test("answering an approval leaves the draft as it was", () => {
  let isAsked = false;
  const { typing, keys } = composer(() => isAsked);
  keys.push("draft");
  isAsked = true;
  keys.push("y\r");
  expect(typing.draft).toBe("draft");
});
