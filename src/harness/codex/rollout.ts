import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { RelayError } from "../../system/errors.ts";
import { linesOf } from "../../system/lines.ts";
import { codexPath } from "./install.ts";
import { parseLine } from "./message.ts";

const header = z.object({
  payload: z.object({ history_base: z.object({ thread_id: z.uuid(), end_ordinal_exclusive: z.number() }) }),
});
const injected = z.object({
  type: z.literal("response_item"),
  ordinal: z.nullish(z.number()),
  payload: z.object({ role: z.literal("user") }),
});

/**
 * Whether a user message in a thread's rollout file holds `tag`. No request shows injected messages, so this reads
 * the file. A revert or a fork begins a new one, whose first line says how many of an older file's lines still count.
 * A line that a crash has torn is skipped, as Codex skips it.
 */
export async function rolloutHolds(path: string, tag: string, end = Number.POSITIVE_INFINITY): Promise<boolean> {
  let first: string | undefined;
  for await (const line of linesOf(contentOf(path))) {
    first ??= line;
    const found = line.includes(tag) && parseLine(injected, line);
    if (found && (found.ordinal ?? 0) < end) return true;
  }
  const base = parseLine(header, first ?? "")?.payload.history_base;
  // Each file ends before the next begins, so one that says otherwise is damaged, and may lead back to itself.
  if (!base || base.end_ordinal_exclusive >= end) return false;
  return rolloutHolds(await rolloutNamed(base.thread_id), tag, base.end_ordinal_exclusive);
}

/** Codex can compress a file that is not in use, and goes on calling it by its plain name. A new thread has none. */
function contentOf(path: string): ReadableStream<Uint8Array<ArrayBuffer>> {
  if (existsSync(path)) return Bun.file(path).stream();
  if (!existsSync(`${path}.zst`)) return new Blob([]).stream();
  return Bun.file(`${path}.zst`)
    .stream()
    .pipeThrough(new DecompressionStream("zstd" as never)); // Bun has zstd, which the DOM's types lack.
}

async function rolloutNamed(id: string): Promise<string> {
  const names = new Bun.Glob(`**/*${id}.jsonl{,.zst}`);
  for (const cwd of [codexPath("sessions"), codexPath("archived_sessions")].filter(existsSync)) {
    for await (const path of names.scan({ cwd, absolute: true })) return path.replace(/\.zst$/, "");
  }
  throw new RelayError(
    `Part ${id} of a Codex session's history is not in ${codexPath("sessions")}.`,
    "Run `codex doctor`.",
  );
}
