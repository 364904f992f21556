import { expect, test } from "bun:test";
import { parseArguments } from "../../../src/harness/opencode/args.ts";
import { parseEvent } from "../../../src/harness/opencode/protocol.ts";

test("opencode arguments that cannot take effect are refused by name", () => {
  expect(() => parseArguments(["--mini"])).toThrow(/--mini.*It accepts --model/);
  expect(() => parseArguments(["--port", "4096"])).toThrow("--port");
  expect(() => parseArguments(["-m", "sonnet"])).toThrow('provider/model, not "sonnet"');
  expect(() => parseArguments(["--fork"])).toThrow("Add --continue or --session.");
});

test("opencode model names may hold slashes", () => {
  expect(parseArguments(["--model=router/maker/big"]).model).toEqual({ providerID: "router", modelID: "maker/big" });
});

test.each([
  'data: {"payload":{"type":"something.new","properties":{}}}',
  'data: {"payload":{"type":"constructor","properties":{}}}',
  'data: {"payload":{"type":"session.status","properties":{"status":7}}}',
  'data: {"payload":{"type":"session.status","prop',
  ": comment",
])("opencode events that are unknown or malformed are passed over: %s", (line) => {
  expect(parseEvent(line)).toBeUndefined();
});
