import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { forward } from "./forward.ts";

/** The sockets, files and variables by which a Linux program reaches the user's display. */
export function desktopAccess(): { paths: string[]; env: Record<string, string | undefined> } {
  const { DISPLAY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR, XAUTHORITY = join(homedir(), ".Xauthority") } = process.env;
  const display = /^:(\d+)/.exec(DISPLAY ?? "")?.[1];
  const sockets = XDG_RUNTIME_DIR
    ? ["at-spi", WAYLAND_DISPLAY ?? "wayland-0"].map((name) => resolve(XDG_RUNTIME_DIR, name))
    : [];
  return {
    paths: [...(display ? [`/tmp/.X11-unix/X${display}`, XAUTHORITY] : []), ...sockets],
    env: { DISPLAY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR, XAUTHORITY },
  };
}

/** The session bus's address inside the sandbox. It is forwarded, as an abstract socket cannot be mounted. */
export async function bridgeSessionBus(scope: AsyncDisposableStack, folder: string): Promise<string> {
  const address = process.env.DBUS_SESSION_BUS_ADDRESS ?? `unix:path=${process.env.XDG_RUNTIME_DIR}/bus`;
  const [, kind, name = ""] = /\b(path|abstract)=([^,;]+)/.exec(address) ?? [];
  const path = join(folder, "bus");
  const server = await forward({ path }, { path: (kind === "path" ? "" : "\0") + decodeURIComponent(name) });
  scope.defer(() => void server.close());
  return `unix:path=${path}`;
}
