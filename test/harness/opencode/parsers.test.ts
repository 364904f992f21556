import { expect, test } from "bun:test";
import type { HarnessEvent } from "../../../src/harness/events.ts";
import { parseArguments } from "../../../src/harness/opencode/args.ts";
import { LiveTurns } from "../../../src/harness/opencode/live-turns.ts";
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

test("opencode steps that are complete when they are first announced keep their reply", () => {
  const events: HarnessEvent[] = [];
  const turns = new LiveTurns("s", (event) => events.push(event));
  const step = { role: "assistant", parentID: "prompt", providerID: "p", modelID: "m", finish: "stop" } as const;
  turns.onMessage({ id: "prompt", sessionID: "s", role: "user", time: { created: 1 } });
  turns.onPart({ id: "a", sessionID: "s", messageID: "prompt", type: "text", text: "hello" });
  turns.onMessage({ ...step, id: "step", sessionID: "s", time: { created: 2, completed: 3 } });
  turns.onPart({ id: "b", sessionID: "s", messageID: "step", type: "text", text: "hi", time: { end: 3 } });
  turns.end(undefined);
  expect(events).toMatchObject([{ message: { text: "hello" } }, { message: { text: "hi" } }, { outcome: "answered" }]);
});
