import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { RelayError } from "../../system/errors.ts";
import { linesOf } from "../../system/lines.ts";
import { codexPath } from "./install.ts";

const header = z.object({
  payload: z.object({ history_base: z.object({ thread_id: z.uuid(), end_byte_offset: z.number() }) }),
});
const injected = z.object({
  type: z.literal("response_item"),
  payload: z.object({ role: z.literal("user") }),
});

/**
 * Whether a user message in a thread's rollout file holds `tag`. No request shows injected messages, so this reads
 * the file. A revert or a fork begins a new one, whose first line says how much of an older file still counts.
 */
export async function rolloutHolds(path: string, tag: string, end?: number): Promise<boolean> {
  if (!existsSync(path)) return false;
  let first: string | undefined;
  for await (const line of linesOf(Bun.file(path).slice(0, end).stream())) {
    first ??= line;
    if (line.includes(tag) && parseLine(injected, line)) return true;
  }
  const base = parseLine(header, first ?? "")?.payload.history_base;
  return base ? rolloutHolds(await rolloutNamed(base.thread_id), tag, base.end_byte_offset) : false;
}

async function rolloutNamed(id: string): Promise<string> {
  for (const folder of [codexPath("sessions"), codexPath("archived_sessions")].filter(existsSync)) {
    for await (const path of new Bun.Glob(`**/*${id}.jsonl`).scan({ cwd: folder, absolute: true })) return path;
  }
  throw new RelayError(
    `Part ${id} of a Codex session's history is not in ${codexPath("sessions")}.`,
    "Run `codex doctor`.",
  );
}

function parseLine<T>(shape: z.ZodMiniType<T>, line: string): T | undefined {
  try {
    return z.safeParse(shape, JSON.parse(line)).data;
  } catch {
    // A crash can tear a line, and Codex skips it too.
    return undefined;
  }
}
