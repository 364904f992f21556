/** Long enough for OpenCode's cold start on a busy two-core machine. Only a failing test waits it out. */
export const DEFAULT_TIMEOUT_MS = 60_000;

export interface WaitOptions {
  timeoutMs?: number;
}

export type Truthy<T> = Exclude<T, false | null | undefined>;

/** Re-checks conditions whenever their source reports a change, so that nothing has to poll. */
export class Changes {
  readonly #checks = new Set<() => void>();
  #ended: string | undefined;

  notify(): void {
    for (const check of [...this.#checks]) check();
  }

  /** Nothing more will happen, so conditions that are still false fail now. */
  end(reason: string): void {
    this.#ended ??= reason;
    this.notify();
  }

  until<T>(condition: () => T, describe: () => string, options: WaitOptions = {}): Promise<Truthy<T>> {
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    const { promise, resolve, reject } = Promise.withResolvers<Truthy<T>>();
    // Made here so that its stack names the line of the test.
    const error = new Error();
    const fail = (reason: string) => {
      error.message = `${reason} while waiting for ${describe()}`;
      reject(error);
    };
    const check = () => {
      try {
        const value = condition();
        if (value) resolve(value as Truthy<T>);
        else if (this.#ended) fail(this.#ended);
      } catch (cause) {
        reject(cause);
      }
    };
    const timer = setTimeout(fail, timeoutMs, `${timeoutMs} ms passed`);
    this.#checks.add(check);
    check();
    return promise.finally(() => {
      clearTimeout(timer);
      this.#checks.delete(check);
    });
  }
}

const POLL_MS = 25;

/** Polls for state that announces nothing: a file, a row in the store, a process that is not our child. */
export async function eventually<T>(condition: () => T | Promise<T>, options: WaitOptions = {}): Promise<Truthy<T>> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const deadline = performance.now() + timeoutMs;
  do {
    const value = await condition();
    if (value) return value as Truthy<T>;
    await Bun.sleep(POLL_MS);
  } while (performance.now() < deadline);
  throw new Error(`${timeoutMs} ms passed while waiting for ${condition}`);
}

export type Pattern = string | RegExp | ((text: string) => boolean);

export function matches(text: string, pattern: Pattern): boolean {
  if (typeof pattern === "string") return text.includes(pattern);
  return pattern instanceof RegExp ? text.search(pattern) >= 0 : pattern(text);
}
