import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Rig } from "../../rig/index.ts";
import type { ChatDb } from "./chat-db.ts";

export interface Script {
  language: string;
  source: string;
  args: string[];
}

export type Outcome = { result: string } | { message: string; number: number };
export type Behaviour = (script: Script) => Outcome | Promise<Outcome>;

export const HANG = new Promise<never>(() => {});

/** Puts the stand-in `osascript` on a rig's PATH, and decides what each of its scripts does. */
export class Mac implements AsyncDisposable {
  readonly scripts: Script[] = [];
  private readonly server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: async (request) => {
      const script: Script = await request.json();
      this.scripts.push(script);
      return Response.json(await this.behaviour(script));
    },
  });

  constructor(
    private readonly rig: Rig,
    public behaviour: Behaviour,
  ) {
    const standIn = join(import.meta.dir, "osascript.ts");
    this.install("osascript", `MAC_URL=${this.server.url} exec "${process.execPath}" "${standIn}" "$@"`);
  }

  /** Writes a shell script ahead of any real program of that name. */
  install(name: string, script: string): void {
    writeFileSync(join(this.rig.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    void this.server.stop(true);
  }
}

/** Messages: `chat id` finds only a chat that exists, `buddy` makes one, and a sent text becomes a row. */
export function messagesApp(db: ChatDb, columns = {}): Behaviour {
  const exists = (guid: string) => db.db.query("SELECT 1 FROM chat WHERE guid = ?").get(guid) !== null;
  return ({ source, args: [to = "", text = ""] }) => {
    const isToBuddy = source.includes(" to buddy ");
    const chat = isToBuddy ? `iMessage;-;${to}` : to;
    if (isToBuddy && !exists(chat)) db.addChat([to]);
    if (!exists(chat)) return { message: `Messages got an error: Can’t get chat id "${to}".`, number: -1728 };
    db.add({ chat, text, columns });
    return { result: "" };
  };
}
