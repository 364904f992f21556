import { Unavailable } from "relay/adapter";
import { type Callback, type Client, createClient, type Display, type Resources, type XTest } from "x11";
import { encodePng } from "./png.ts";
import type { MouseStep, Point, Rect, Screen, ScreenWindow } from "./screen.ts";

// From the X protocol and its extensions.
const EVENTS = { move: 6, drag: 6, press: 4, release: 5 };
const [INPUT_OUTPUT, VIEWABLE, Z_PIXMAP, PID_MASK, FROM_PAGER] = [1, 2, 2, 2, 2];

let current: X11 | undefined;

export class X11 implements Screen {
  private isPressed = false;

  static async open(): Promise<X11> {
    if (current) return current;
    const { DISPLAY, WAYLAND_DISPLAY } = process.env;
    // Through XWayland, a window that covers another could not be seen.
    if (!DISPLAY || WAYLAND_DISPLAY) throw new Unavailable("The mouse and screenshots need an X11 session or macOS.");
    const { client, screen } = await ask<Display>((done) => createClient({ shm: false }, done).on("error", done)).catch(
      (cause: unknown) => {
        throw new Unavailable(`The display ${DISPLAY} does not answer. Start Relay from the desktop.`, { cause });
      },
    );
    client.on("end", () => {
      current = undefined;
    });
    const xtest = await ask<XTest>((done) => client.require("xtest", done));
    const resources = await ask<Resources>((done) => client.require("res", done));
    current = new X11(client, screen[0]?.root ?? 0, xtest, resources);
    return current;
  }

  private constructor(
    private readonly x: Client,
    private readonly root: number,
    private readonly xtest: XTest,
    private readonly resources: Resources,
  ) {}

  /** The server attends to no other client meanwhile, so what was checked still holds when the mouse is pressed. */
  async frozen<Result>(work: () => Promise<Result>): Promise<Result> {
    this.x.GrabServer();
    try {
      return await work();
    } finally {
      this.x.UngrabServer();
      await this.flush();
    }
  }

  async windows(): Promise<ScreenWindow[]> {
    const list = await this.property(this.root, "_NET_CLIENT_LIST_STACKING");
    const ids = Array.from({ length: list.length / 4 }, (_, index) => list.readUInt32LE(index * 4)).reverse();
    // The window manager's list may still name a window that has gone.
    const windows = await Promise.all(ids.map((id) => this.describe(id).catch(() => undefined)));
    return windows.filter((window) => window !== undefined);
  }

  async reaches({ id }: ScreenWindow, { x, y }: Point): Promise<boolean> {
    if (!overlap(await this.bounds(this.root), { x, y, width: 1, height: 1 })) return false;
    let hit = this.root;
    while (hit && hit !== id) hit = (await this.translate(this.root, hit, { x, y })).child;
    return hit === id && (this.isPressed || (await this.isPointerFree()));
  }

  async mouse(step: MouseStep, { x, y }: Point): Promise<void> {
    this.isPressed = step === "press" || step === "drag";
    this.xtest.FakeInput(EVENTS[step], step === "press" || step === "release" ? 1 : 0, 0, this.root, x, y);
    await this.flush();
  }

  async capture({ id, pid }: ScreenWindow): Promise<Uint8Array> {
    const { depth, data, width, height } = await this.frozen(async () => {
      const bounds = await this.bounds(id);
      if (await this.isCovered(id, pid, bounds)) throw new Error("Another window covers it. Raise the window first.");
      const image = await ask<{ depth: number; data: Buffer }>((done) =>
        this.x.GetImage(Z_PIXMAP, id, 0, 0, bounds.width, bounds.height, 0xffffffff, done),
      ).catch(() => {
        throw new Error("Part of the window is off the screen. Ask the user to move it.");
      });
      return { ...image, ...bounds };
    });
    if (depth !== 24 && depth !== 32) throw new Unavailable(`Screenshots need 24-bit colour, not ${depth}-bit.`);
    return encodePng(data, width, height);
  }

  async raise({ id }: ScreenWindow): Promise<void> {
    this.x.SendClientMessage(this.root, id, await this.atom("_NET_ACTIVE_WINDOW"), 32, [FROM_PAGER]);
  }

  private async describe(id: number): Promise<ScreenWindow | undefined> {
    if (!(await this.isShown(id))) return undefined;
    const title = await this.property(id, "_NET_WM_NAME");
    return {
      id,
      pid: await this.pidOf(id),
      app: (await this.property(id, "WM_CLASS")).toString().split("\0")[1] ?? "",
      title: (title.length > 0 ? title : await this.property(id, "WM_NAME")).toString(),
      ...(await this.bounds(id)),
    };
  }

  /** By anything but its application's own menus, which no window manager lists or frames. */
  private async isCovered(window: number, pid: number | undefined, bounds: Rect): Promise<boolean> {
    const tree = (id: number) => ask<{ parent: number; children: number[] }>((done) => this.x.QueryTree(id, done));
    let frame = window;
    for (let parent = frame; parent !== this.root; parent = (await tree(frame)).parent) frame = parent;
    const { children } = await tree(this.root);
    for (const id of children.slice(children.indexOf(frame) + 1)) {
      const isOver = (await this.isShown(id)) && overlap(await this.bounds(id), bounds);
      if (isOver && (pid === undefined || (await this.pidOf(id)) !== pid)) return true;
    }
    return false;
  }

  /** An open menu takes every click, wherever it falls. */
  private async isPointerFree(): Promise<boolean> {
    const status = await ask<number>((done) => this.x.GrabPointer(this.root, 0, 0, 1, 1, 0, 0, 0, done));
    this.x.UngrabPointer(0);
    return status === 0;
  }

  private async isShown(id: number): Promise<boolean> {
    const { klass, mapState } = await ask<{ klass: number; mapState: number }>((done) =>
      this.x.GetWindowAttributes(id, done),
    );
    return klass === INPUT_OUTPUT && mapState === VIEWABLE;
  }

  /** From the server, which knows. A window's own _NET_WM_PID is only a claim. */
  private async pidOf(client: number): Promise<number | undefined> {
    const specs = [{ client, mask: PID_MASK }];
    return (await ask<{ value: number[] }[]>((done) => this.resources.QueryClientIds(specs, done)))[0]?.value[0];
  }

  private async bounds(id: number): Promise<Rect> {
    const { width, height } = await ask<{ width: number; height: number }>((done) => this.x.GetGeometry(id, done));
    const { destX, destY } = await this.translate(id, this.root, { x: 0, y: 0 });
    return { x: destX, y: destY, width, height };
  }

  private translate(from: number, to: number, { x, y }: Point) {
    return ask<{ child: number; destX: number; destY: number }>((done) =>
      this.x.TranslateCoordinates(from, to, x, y, done),
    );
  }

  private async property(id: number, name: string): Promise<Buffer> {
    const atom = await this.atom(name);
    return (await ask<{ data: Buffer }>((done) => this.x.GetProperty(0, id, atom, 0, 0, 4096, done))).data;
  }

  private atom(name: string): Promise<number> {
    return ask((done) => this.x.InternAtom(false, name, done));
  }

  /** Any request with a reply shows that the server has dealt with those before it. */
  private flush(): Promise<unknown> {
    return ask((done) => this.x.GetInputFocus(done));
  }
}

function ask<Result>(request: (done: Callback<Result>) => void): Promise<Result> {
  return new Promise((resolve, reject) =>
    request((error, result) => {
      if (error) reject(error);
      else resolve(result);
      // Tells the client that the error has been dealt with.
      return true;
    }),
  );
}

function overlap(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}
