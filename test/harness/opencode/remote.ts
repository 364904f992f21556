import { join } from "node:path";
import type { HarnessEvent } from "../../../src/harness/events.ts";
import type { Command, Rig } from "../../rig/index.ts";
import type { methods } from "./probe.ts";

type Methods = typeof methods;

/** The OpenCode harness in a process of the rig's, where it finds the rig's home. */
export class Remote {
  private readonly probe: Command;
  private calls = 0;

  constructor(rig: Rig) {
    this.probe = rig.spawn([process.execPath, join(import.meta.dir, "probe.ts")]);
  }

  get events(): HarnessEvent[] {
    return this.lines.flatMap(({ event }) => event ?? []);
  }

  async call<Name extends keyof Methods>(
    method: Name,
    ...args: Parameters<Methods[Name]>
  ): Promise<Awaited<ReturnType<Methods[Name]>>> {
    const id = ++this.calls;
    const reply = () => this.lines.find((line) => line.id === id);
    this.probe.write(`${JSON.stringify({ id, method, args })}\n`);
    await this.probe.waitFor(() => reply() !== undefined);
    if (reply().error) throw new Error(reply().error);
    return reply().result;
  }

  /** Waits until this is the newest state. */
  async reaches(state: string): Promise<void> {
    await this.probe.waitFor(() => this.events.findLast((event) => event.type === "state")?.state === state);
  }

  /** Runs a prompt to its end, and gives the events that it caused. */
  async run(prompt: string): Promise<HarnessEvent[]> {
    const before = this.events.length;
    await this.call("submit", prompt);
    await this.reaches("idle");
    return this.events.slice(before);
  }

  async close(): Promise<void> {
    this.probe.closeStdin();
    await this.probe.exited;
  }

  private get lines() {
    const whole = this.probe.stdout.split("\n").slice(0, -1);
    return whole.map((line) => JSON.parse(line));
  }
}
