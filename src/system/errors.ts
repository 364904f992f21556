import { shorten } from "./text.ts";

const ERROR_LENGTH = 600;

/** A failure that the user can act on: what went wrong and why, then what to do next. Both are full sentences. */
export class RelayError extends Error {
  constructor(problem: string, nextStep: string, options?: ErrorOptions) {
    super(`${problem} ${nextStep}`, options);
  }
}

export function messageOf(error: unknown): string {
  // Cleanup that fails after a failure wraps it, and the first one is what the user needs.
  if (error instanceof SuppressedError) return messageOf(error.suppressed);
  return error instanceof Error ? error.message : String(error);
}

/** Why a file could not be used, without the code before it or the call after it. */
export function reasonOf(error: unknown): string {
  return messageOf(error).replace(/^\w+: |,.*$/gs, "");
}

/** The system's or SQLite's name for a failure, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** Harnesses often pass on a provider's whole response body. */
export function sentenceIn(error: string): string {
  const message = /"(?:message|detail)"\s*:\s*("(?:\\["\\/bfnrt]|\\u[\da-f]{4}|[^"\\\p{Cc}])+")/iu.exec(error)?.[1];
  return shorten(message ? JSON.parse(message) : error, ERROR_LENGTH).replace(/\.$/, "");
}
