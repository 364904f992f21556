import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";

/**
 * Opens another program's database to read it. The SQLite of macOS refuses a read-only connection to one in WAL mode
 * whose log is gone, as it is after a clean exit. With no log, a connection that could write has nothing to merge.
 */
export function openToRead(path: string): Database {
  const database = new Database(path, existsSync(`${path}-wal`) ? { readonly: true } : { readwrite: true });
  database.run("PRAGMA query_only = ON; PRAGMA busy_timeout = 2000");
  return database;
}
