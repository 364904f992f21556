import { afterEach, expect, jest, test } from "bun:test";
import { manifestSchema } from "../../src/adapter/manifest.ts";
import { Slot } from "../../src/adapter/run/slot.ts";

afterEach(() => jest.useRealTimers());

test.each([
  ["an idle adapter is stopped, and started again on its next call", false, ["start", "stop", "start"]],
  ["a resident adapter is not stopped when idle", true, ["start"]],
])("%s", async (_, resident, expected) => {
  jest.useFakeTimers();
  const events: string[] = [];
  const slot = new Slot(async () => {
    events.push("start");
    const stop = async () => void events.push("stop");
    return { call: async () => ({ content: [] }), ended: new Promise(() => {}), [Symbol.asyncDispose]: stop };
  });
  const manifest = manifestSchema.parse({
    name: "a",
    description: "A.",
    resident,
    tools: [{ name: "t", kind: "act", description: "T." }],
  });
  const record = {
    manifest,
    schemas: {},
    version: "code-a",
    hash: "",
    isShipped: false,
    isEnabled: true,
    allowed: [],
    settings: {},
  };
  for (const minutes of [0, 4, 4, 5]) {
    jest.advanceTimersByTime(minutes * 60_000);
    await slot.call(record, { name: "t", args: {}, timeoutSeconds: 1 }, { confirm: async () => {} });
  }
  expect(events).toEqual(expected);
});
