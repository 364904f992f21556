// Runs inside a rig. Calls the methods that its standard input names, and prints their results and every event.
import type { Engine } from "../../../src/harness/harness.ts";
import { harness } from "../../../src/harness/opencode/index.ts";
import { messageOf } from "../../../src/system/errors.ts";

const print = (line: object) => console.log(JSON.stringify(line));
await using scope = new AsyncDisposableStack();
let engine: Engine;
let handoff: string | undefined;

export const methods = {
  async connect(options: { session?: string; model?: string }) {
    engine = await harness.connect({
      ...options,
      program: Bun.which("opencode") ?? "",
      directory: process.cwd(),
      scope,
      approve: async (request) => request.includes("approved"),
      listener: {
        emit: (event) => print({ event }),
        async gate({ deliver }) {
          if (handoff) await deliver({ tag: handoff, text: `<relay-handoff ${handoff}>\n</relay-handoff>` });
          handoff = undefined;
        },
      },
    });
  },
  async queueHandoff(tag: string) {
    handoff = tag;
  },
  submit: (text: string) => engine.submit(text),
  interrupt: () => engine.interrupt(),
  holds: (session: string, tag: string) => engine.holds(session, tag),
  turns: (session: string) => Array.fromAsync(engine.turns(session, (damage) => print({ damage }))),
  sessions: (directory?: string) => harness.sessions(directory),
};

for await (const line of console) {
  if (!line) break;
  const { id, method, args } = JSON.parse(line);
  try {
    print({ id, result: await Reflect.apply(Reflect.get(methods, method), undefined, args) });
  } catch (error) {
    print({ id, error: messageOf(error) });
  }
}
