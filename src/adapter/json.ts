import { messageOf, RelayError } from "../system/errors.ts";
import { shorten } from "../system/text.ts";

/** Far more than any tool needs, and far less than overflows the stack of whoever passes a value on. */
export const MAX_DEPTH = 64;

/** JSON as people write it, with comments or trailing commas. `name` begins a sentence. */
export function parseJson(text: string, name: string, nextStep: string): unknown {
  let value: unknown;
  try {
    value = Bun.JSONC.parse(text);
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep(name);
    const reason = shorten(messageOf(error).replace("JSONC Parse error: ", ""), 200);
    const quotes = /[“”‘’]/.test(reason) ? " Its quotes must be straight ones." : "";
    throw new RelayError(`${name} is not JSON: ${reason}.${quotes}`, nextStep);
  }
  requireShallow(value, name);
  if (isOneValue(text)) return value;
  throw new RelayError(`${name} is not JSON: it goes on after its end, as when a bracket closes too early.`, nextStep);
}

export function requireShallow(value: unknown, name: string): void {
  if (isDeeperThan(MAX_DEPTH, value)) throw tooDeep(name);
}

export function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((each) => isDeeperThan(depth - 1, each));
}

/** Bun 1.5 stops at the end of the first value, and says nothing of the rest. Inside a list, it has to read on. */
function isOneValue(text: string): boolean {
  try {
    const list = Bun.JSONC.parse(`[${text}\n, 0]`);
    return Array.isArray(list) && list.length === 2;
  } catch {
    return false;
  }
}

function tooDeep(name: string): RelayError {
  return new RelayError(`${name} is nested more than ${MAX_DEPTH} levels deep.`, "It needs a flatter form.");
}
