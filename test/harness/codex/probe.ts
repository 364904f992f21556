// Runs inside a rig: does what its argument asks with Codex's engine, and prints all that Relay would learn.
import { harness } from "../../../src/harness/codex/index.ts";
import type { HarnessEvent, SessionTurn } from "../../../src/harness/events.ts";
import type { Handoff, SessionSummary } from "../../../src/harness/harness.ts";
import { messageOf } from "../../../src/system/errors.ts";

export interface Plan {
  session?: string;
  prompts?: string[];
  /** Delivered ahead of the first prompt. */
  handoff?: Handoff;
  tags?: string[];
}

export interface Findings {
  session?: string | undefined;
  events: HarnessEvent[];
  asked: string[];
  turns: SessionTurn[];
  heldTags: string[];
  sessions: SessionSummary[];
  error?: string;
}

const plan: Plan = JSON.parse(process.argv[2] ?? "");
const found: Findings = { session: plan.session, events: [], asked: [], turns: [], heldTags: [], sessions: [] };
await probe().catch((error) => {
  found.error = messageOf(error);
});
console.log(JSON.stringify(found));

async function probe(): Promise<void> {
  found.sessions = await harness.sessions(process.cwd());
  await using scope = new AsyncDisposableStack();
  let idle = Promise.withResolvers<void>();
  const handoffs = plan.handoff ? [plan.handoff] : [];
  const engine = await harness.connect({
    program: Bun.which("codex") ?? "",
    directory: process.cwd(),
    session: plan.session,
    scope,
    async approve(request) {
      found.asked.push(request);
      return false;
    },
    listener: {
      emit(event) {
        found.events.push(event);
        if (event.type === "state" && event.state === "retrying") void engine.interrupt();
        if (event.type === "state" && event.state === "idle") idle.resolve();
      },
      async gate({ session, deliver }) {
        found.session = session;
        for (const handoff of handoffs.splice(0)) await deliver(handoff);
      },
    },
  });
  for (const prompt of plan.prompts ?? []) {
    idle = Promise.withResolvers();
    await engine.submit(prompt);
    await idle.promise;
  }
  const { session = "" } = found;
  for await (const turn of engine.turns(session, console.error)) found.turns.push(turn);
  for (const tag of plan.tags ?? []) if (await engine.holds(session, tag)) found.heldTags.push(tag);
}
