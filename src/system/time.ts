/** Local time, as `2027-01-31 09:05`. `Intl` would take longer to load than a command takes to run. */
export function formatTime(time: number): string {
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return local.toJSON()?.slice(0, 16).replace("T", " ") ?? "unknown";
}
