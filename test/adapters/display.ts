import { type Command, eventually, type Rig } from "../rig/index.ts";

/** An X display and a session bus of a rig's own, with a window manager. All that the rig starts later uses them. */
export async function startDisplay(rig: Rig): Promise<AsyncDisposable> {
  // Displays' sockets and locks lie in the machine's /tmp, so the number is one that no desktop has.
  const number = 1000 + Math.floor(Math.random() * 50_000);
  const xvfb = rig.spawn(`Xvfb :${number} -displayfd 1 -screen 0 1024x768x24 -nolisten tcp -noreset`.split(" "));
  const address = `unix:path=${rig.env.XDG_RUNTIME_DIR}/bus`;
  Object.assign(rig.env, { DISPLAY: `:${number}`, DBUS_SESSION_BUS_ADDRESS: address, LIBGL_ALWAYS_SOFTWARE: "1" });
  const bus = rig.spawn(["dbus-daemon", "--session", "--print-address", `--address=${address}`]);
  await Promise.all([xvfb.waitFor(/^\d+\n/), bus.waitFor("guid=")]);
  await rig.spawn(["openbox", "--startup", "echo managing"]).waitFor("managing");
  return {
    // Asked to end, it removes its socket.
    async [Symbol.asyncDispose]() {
      xvfb.kill();
      await xvfb.exited;
    },
  };
}

export async function xdotool(rig: Rig, ...words: (string | number)[]): Promise<string> {
  return (await rig.run(["xdotool", ...words.map(String)])).stdout.trim();
}

/** The id of the window with that title, once it is on the screen and has the focus. */
export async function windowNamed(rig: Rig, title: string): Promise<string> {
  const id = await eventually(() =>
    xdotool(rig, "search", "--onlyvisible", "--name", `^${title}$`).then((id) => id || null),
  );
  await xdotool(rig, "windowactivate", "--sync", id);
  return id;
}

/** A plain window that tells of each real event that it gets. */
export class Witness {
  static async open(rig: Rig, title: string, geometry: string): Promise<Witness> {
    const xev = rig.spawn([
      "xev",
      "-name",
      title,
      "-geometry",
      geometry,
      "-bw",
      "0",
      "-event",
      "mouse",
      "-event",
      "keyboard",
    ]);
    return new Witness(xev, await windowNamed(rig, title));
  }

  private constructor(
    private readonly xev: Command,
    readonly id: string,
  ) {}

  /** Such as "ButtonPress 10,20", in the window's own pixels. */
  events(kinds = /Button|Key/): string[] {
    const events = this.xev.stdout.matchAll(/^(\w+) event, .*synthetic NO.*\n.*? \((-?\d+,-?\d+)\)/gm);
    return [...events].filter(([, kind = ""]) => kinds.test(kind)).map(([, kind, at]) => `${kind} ${at}`);
  }

  async close(): Promise<void> {
    this.xev.kill();
    await this.xev.exited;
  }
}
