import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { openToRead } from "../../system/database.ts";
import { messageOf, RelayError } from "../../system/errors.ts";

export function databasePath(): string {
  const { XDG_DATA_HOME, OPENCODE_DB } = process.env;
  return resolve(XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode", OPENCODE_DB || "opencode.db");
}

/** Reads OpenCode's own database, since its server takes seconds to start. */
export function select<Row>(row: z.ZodMiniType<Row>, query: string, ...values: (string | null)[]): Row[] {
  try {
    using database = openToRead(databasePath());
    const rows = z.array(row).safeParse(database.query(query).all(...values));
    if (!rows.success) throw new Error("its columns have unknown types");
    return rows.data;
  } catch (cause) {
    throw unreadable(cause);
  }
}

export function unreadable(cause: unknown): RelayError {
  return new RelayError(
    `Relay cannot read OpenCode's sessions from ${databasePath()}: ${messageOf(cause)}.`,
    "Its schema may be newer than this Relay. `opencode session list` shows them.",
    { cause },
  );
}
