import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { messageOf, RelayError } from "../../system/errors.ts";
import type { SessionSummary } from "../harness.ts";
import { surveyPresence } from "./presence.ts";

const rows = z.array(z.object({ id: z.string(), title: z.string(), directory: z.string(), updatedAt: z.number() }));

const QUERY = `
  SELECT id, title, directory, time_updated AS updatedAt FROM session
  WHERE parent_id IS NULL AND time_archived IS NULL AND (?1 IS NULL OR directory = ?1)
  ORDER BY time_updated DESC, id`;

/** Reads OpenCode's own database, since its server takes seconds to start. */
export function listSessions(directory?: string): SessionSummary[] {
  const { XDG_DATA_HOME, OPENCODE_DB } = process.env;
  const path = resolve(XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode", OPENCODE_DB || "opencode.db");
  if (!existsSync(path)) return [];
  const presenceOf = surveyPresence(path);
  return readIndex(path, directory).map((session) => ({ ...session, presence: presenceOf(session.id) }));
}

function readIndex(path: string, directory: string | undefined): z.infer<typeof rows> {
  try {
    using database = new Database(path, { readonly: true });
    database.run("PRAGMA busy_timeout = 2000");
    const sessions = rows.safeParse(database.query(QUERY).all(directory ?? null));
    if (!sessions.success) throw new Error("its columns have unknown types");
    return sessions.data;
  } catch (cause) {
    throw new RelayError(
      `Relay cannot read OpenCode's sessions from ${path}: ${messageOf(cause)}.`,
      "Its schema may be newer than this Relay. `opencode session list` shows them.",
      { cause },
    );
  }
}
