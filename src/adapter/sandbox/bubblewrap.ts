import type { Policy } from "./policy.ts";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
/** What programs need of /etc. The rest of it can hold keys. */
const CONFIGURATION = ["alternatives", "fonts", "hosts", "ld.so.cache", "localtime", "machine-id", "passwd"];
const CERTIFICATES = ["/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates"];

/** The arguments of `bwrap`. A later mount covers an earlier one. */
export function bubblewrapArguments({ read, write, hidden, own }: Policy): string[] {
  const bind = (option: string, paths: string[]) => paths.flatMap((path) => [option, path, path]);
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--tmpfs", "/tmp"],
    ...bind("--ro-bind-try", [...SYSTEM, ...CONFIGURATION.map((name) => `/etc/${name}`), ...CERTIFICATES]),
    ...bind("--ro-bind-try", read),
    ...bind("--bind-try", write),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...hidden.flatMap((path) => ["--tmpfs", path]),
    ...bind("--ro-bind", own.read),
    ...bind("--bind", own.write),
    // Otherwise a write outside the grant would seem to work, and vanish.
    ...["--remount-ro", "/"],
  ];
}
