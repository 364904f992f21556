import type { Policy } from "./policy.ts";

const SYSTEM = ["/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/Library/Apple", "/private/etc/ssl"];

/** The profile for macOS's `sandbox-exec`. A later rule overrides an earlier one. */
export function seatbeltProfile({ read, write, hidden, own, ports, desktop, appleEvents }: Policy): string {
  const rule = (head: string, paths: string[]) =>
    paths.length > 0 ? [`(${head} ${paths.map((path) => `(subpath ${JSON.stringify(path)})`).join(" ")})`] : [];
  return [
    "(version 1)",
    "(deny default)",
    // Apple's own base: the dynamic linker, /dev/null, time zones, logging.
    '(import "system.sb")',
    "(allow process-fork process-exec sysctl-read file-read-metadata)",
    "(allow signal process-info* (target same-sandbox))",
    ...rule("allow file-read* file-map-executable", [...SYSTEM, ...read, ...write]),
    ...rule("allow file-write*", write),
    ...rule("deny file-read-data file-write*", hidden),
    ...rule("allow file-read-data file-read* file-map-executable", [...own.read, ...own.write]),
    ...rule("allow file-write* network-outbound", own.write),
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
    ...(desktop || appleEvents ? ["(allow mach-lookup user-preference-read)"] : []),
    ...(desktop ? ["(allow iokit-open hid-control)"] : []),
    ...(appleEvents
      ? ["(allow appleevent-send lsopen)", ...rule("allow file-read*", ["/Applications", "/System/Applications"])]
      : []),
  ].join("\n");
}
