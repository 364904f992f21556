import * as z from "zod/mini";
import { RelayError } from "../../system/errors.ts";
import { LABEL, parseJson } from "./home.ts";
import { LineFile, type Span } from "./line-file.ts";
import { type Row, row } from "./rows.ts";

/** Bookkeeping and copies of requests, which are most of a transcript. Their type comes first. */
const BOOKKEEPING = /^\{"type":"(?!(?:user|assistant|system|attachment|progress)")/;
const otherRecord = z.object({ type: z.string(), uuid: z.optional(z.never()) });
const ROW_START = '{"parentUuid":';
/** How long reading may keep keys and output waiting. */
const SLICE_MS = 8;

export interface BranchOptions {
  /** The branch's newest row, if that is not the newest in the file. */
  leaf?: string | undefined;
  onDamage?(problem: string): void;
}

/**
 * A transcript's rows, newest first, and whether each is on the live branch. A transcript is a tree that is only
 * appended to: what a rewind or an early Escape took back stays in the file, off the newest row's chain of parents.
 */
export async function* walk(path: string, options: BranchOptions = {}): AsyncGenerator<{ row: Row; isLive: boolean }> {
  using file = new LineFile(path);
  let wanted = options.leaf;
  let isAfterDamage = false;
  let pausedAt = performance.now();

  for (const span of file.backward()) {
    if (performance.now() - pausedAt > SLICE_MS) {
      await new Promise(setImmediate);
      pausedAt = performance.now();
    }
    const { row, isDamaged } = readLine(file, span);
    if (isDamaged) options.onDamage?.(describeDamage(file, span));
    if (row && !row.isSidechain) {
      // If the parent was the damaged line, the row before that takes its place.
      if (wanted && isAfterDamage && !findRow(file, wanted, 0, span.end)) wanted = row.uuid;
      isAfterDamage = false;
      const isLive = wanted === undefined || row.uuid === wanted;
      yield { row, isLive };
      if (isLive) {
        // Compaction starts a new root, which remembers where it came from.
        wanted = row.parentUuid ?? row.logicalParentUuid ?? undefined;
        if (!wanted) return;
      }
    }
    isAfterDamage ||= isDamaged;
  }
  if (isAfterDamage && !wanted) {
    throw new RelayError(`Nothing in ${path} reads as a ${LABEL} conversation.`, "Update Relay, or restore the file.");
  }
}

export function findRow(file: LineFile, uuid: string, floor = 0, ceiling = file.size): Row | undefined {
  for (const span of file.backward(floor, ceiling)) {
    const { row } = readLine(file, span);
    if (row?.uuid === uuid) return row;
  }
  return undefined;
}

export function readLine(file: LineFile, span: Span): { row?: Row | undefined; isDamaged: boolean } {
  if (BOOKKEEPING.test(file.text(span, 32))) return { isDamaged: span.end === file.size };
  const text = file.text(span);
  const whole = parseJson(text, row);
  if (whole) return { row: whole, isDamaged: false };
  if (parseJson(text, otherRecord)) return { isDamaged: false };
  // After a crash, the next row is appended to the torn line or to a run of NUL bytes.
  return { row: parseJson(text.slice(text.lastIndexOf(ROW_START)), row), isDamaged: true };
}

function describeDamage({ path, size }: LineFile, { start, end }: Span): string {
  return `Skipped ${end === size ? "a torn last line" : `a damaged line at byte ${start}`} of ${path}.`;
}
