import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { openToRead } from "../../system/database.ts";
import { messageOf, RelayError } from "../../system/errors.ts";
import type { Permissions, SessionSummary } from "../harness.ts";
import { codexPath } from "./install.ts";
import { openThreads } from "./locks.ts";
import { storedPermissions } from "./permissions.ts";

const rows = z.array(z.object({ id: z.string(), title: z.string(), directory: z.string(), updatedAt: z.number() }));
const policies = z.array(z.object({ approval_mode: z.string(), sandbox_policy: z.string() }));

/** A sub-agent's source is a JSON object. A title can be the whole first prompt. */
const SESSIONS = `
  SELECT id, substr(coalesce(nullif(name, ''), nullif(title, ''), preview), 1, 200) AS title, cwd AS directory,
    coalesce(updated_at_ms, updated_at * 1000) AS updatedAt
  FROM threads
  WHERE NOT archived AND preview <> '' AND source NOT LIKE '{"subagent"%' AND source NOT LIKE '{"internal"%'
    AND attached_thread_parent_id IS NULL`;

/** Reads Codex's own index: its server takes 200 ms to start and then gives a hundred threads at a time. */
export function sessions(directory?: string): SessionSummary[] {
  return summaries("(?1 IS NULL OR cwd = ?1)", directory ?? null);
}

export function find(prefix: string): SessionSummary[] {
  return summaries("id >= ?1 AND id < ?1 || '~'", prefix);
}

/** What a session was last allowed to do, if the index says so in a form that Relay knows. */
export function permissionsIn(session: string): Permissions | undefined {
  try {
    const [row] = readIndex("SELECT approval_mode, sandbox_policy FROM threads WHERE id = ?", session, policies);
    return row && storedPermissions(row.approval_mode, row.sandbox_policy);
  } catch {
    return undefined;
  }
}

function summaries(condition: string, value: string | null): SessionSummary[] {
  const found = readIndex(`${SESSIONS} AND ${condition} ORDER BY updatedAt DESC`, value, rows);
  const open = openThreads();
  return found.map((row) => ({
    ...row,
    presence: !open.has(row.id) ? "closed" : open.get(row.id) ? "open" : "unknown",
  }));
}

/** The number in its name rises when Codex rebuilds the index, and the older file stays behind. */
function findIndex(): string | undefined {
  const folder = configuredFolder() || process.env.CODEX_SQLITE_HOME || codexPath();
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const versions = names.flatMap((name) => /^state_(\d+)\.sqlite$/.exec(name)?.[1] ?? []).map(Number);
  return versions.length > 0 ? join(folder, `state_${Math.max(...versions)}.sqlite`) : undefined;
}

function configuredFolder(): string | undefined {
  try {
    const config = Bun.TOML.parse(readFileSync(codexPath("config.toml"), "utf8"));
    return codexPath(z.parse(z.object({ sqlite_home: z.string() }), config).sqlite_home);
  } catch {
    // Nearly always there is no such setting. A broken file is for Codex to report.
    return undefined;
  }
}

function readIndex<T>(query: string, value: string | null, shape: z.ZodMiniType<T[]>): T[] {
  const path = findIndex();
  if (!path) return [];
  try {
    using database = openToRead(path);
    return z.parse(shape, database.query(query).all(value));
  } catch (cause) {
    const reason = cause instanceof z.core.$ZodError ? "its columns have changed" : messageOf(cause);
    throw new RelayError(
      `Codex's index of sessions, ${path}, is not in a form that Relay knows: ${reason}.`,
      "Run `relay doctor` to compare your Codex with the tested version.",
      { cause },
    );
  }
}
