/** Aborts when the user or the system asks Relay to end, which then no longer ends it at once. */
export function endingSignal(): AbortSignal {
  const ending = new AbortController();
  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"] as const) process.on(signal, () => ending.abort());
  return ending.signal;
}
