import { rm } from "node:fs/promises";
import { join } from "node:path";
import { stateFolder, Unavailable } from "relay/adapter";
import * as z from "zod";
import { runMacProgram } from "../mac-program.ts";
import { runScript } from "../osascript.ts";
import type { Screen } from "./screen.ts";

const SECONDS = 10;
/** CGEventType. */
const EVENTS = { move: 5, press: 1, drag: 6, release: 2 };

const windowList = z.array(
  z.object({
    kCGWindowNumber: z.int(),
    kCGWindowOwnerPID: z.int(),
    kCGWindowOwnerName: z.string().default(""),
    kCGWindowName: z.string().default(""),
    kCGWindowLayer: z.int(),
    kCGWindowBounds: z.object({ X: z.number(), Y: z.number(), Width: z.number(), Height: z.number() }),
  }),
);

export const mac: Screen = {
  frozen: (work) => work(),

  async windows() {
    // 17 is the windows on screen, less the desktop's. Those of applications are in layer 0.
    const list = await cocoa("return ObjC.deepUnwrap(ObjC.castRefToObject($.CGWindowListCopyWindowInfo(17, 0)))");
    return windowList
      .parse(list)
      .filter((window) => window.kCGWindowLayer === 0)
      .map(({ kCGWindowBounds: { X, Y, Width, Height }, ...window }) => ({
        id: window.kCGWindowNumber,
        pid: window.kCGWindowOwnerPID,
        app: window.kCGWindowOwnerName,
        title: window.kCGWindowName,
        x: X,
        y: Y,
        width: Width,
        height: Height,
      }));
  },

  async reaches({ id }, { x, y }) {
    // AppKit counts up from the bottom of the first screen.
    const script = `$.NSApplication.sharedApplication;
      const y = $.NSScreen.screens.objectAtIndex(0).frame.size.height - args[1];
      return Number($.NSWindow.windowNumberAtPointBelowWindowWithWindowNumber($.NSMakePoint(args[0], y), 0))`;
    return (await cocoa(script, x, y)) === id;
  },

  async mouse(step, { x, y }) {
    // Without the permission, macOS drops the events and says nothing.
    const script = `if (!$.AXIsProcessTrusted()) return false;
      $.CGEventPost(0, $.CGEventCreateMouseEvent($(), args[0], { x: args[1], y: args[2] }, 0));
      return true`;
    if (!(await cocoa(script, EVENTS[step], x, y))) throw lacking("Accessibility");
  },

  /** By its id, which gives the window's own pixels whatever lies over it. */
  async capture({ id }) {
    const path = join(stateFolder, `${crypto.randomUUID()}.png`);
    try {
      await runMacProgram("screencapture", ["-x", "-o", `-l${id}`, path], { seconds: SECONDS });
      return await Bun.file(path).bytes();
    } catch (cause) {
      throw lacking("Screen Recording", cause);
    } finally {
      await rm(path, { force: true });
    }
  },

  async raise({ pid = 0 }) {
    await cocoa(
      "return $.NSRunningApplication.runningApplicationWithProcessIdentifier(args[0]).activateWithOptions(3)",
      pid,
    );
  },
};

async function cocoa(body: string, ...args: number[]): Promise<unknown> {
  const script = `ObjC.import("Cocoa"); ObjC.import("ApplicationServices");
    function run(words) { return JSON.stringify(((args) => { ${body} })(words.map(Number))) }`;
  return JSON.parse(await runScript(script, { language: "JavaScript", args: args.map(String), seconds: SECONDS }));
}

function lacking(permission: string, cause?: unknown): Unavailable {
  const place = `System Settings > Privacy & Security > ${permission}`;
  return new Unavailable(`macOS refused. A person can allow the terminal that runs Relay under ${place}.`, { cause });
}
