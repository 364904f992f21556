import type { Harness } from "../harness.ts";

export const harness: Harness = {
  host: async (options) => (await import("./tui.ts")).host(options),
  connect: async (options) => (await import("./engine.ts")).connect(options),
  sessions: async (directory) => (await import("./sessions.ts")).listSessions(directory),
  resumeCommand: (session) => ["opencode", "--session", session],
};
