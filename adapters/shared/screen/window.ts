// Input and capture that stay inside one window. Positions are fractions of it, so it may move or change its size.
import * as z from "zod";
import type { Point, Screen, ScreenWindow } from "./screen.ts";

const fraction = z.number().min(0).max(1);
export const position = z.object({ x: fraction, y: fraction });

/** Chooses among the windows on screen, or throws. It is asked anew before each step. */
export type Finder = (windows: ScreenWindow[]) => ScreenWindow;

const SWIPE_STEPS = 8;
const RAISE_MS = 3000;
const POLL_MS = 25;

export async function listWindows(): Promise<ScreenWindow[]> {
  const screen = await openScreen();
  return screen.frozen(() => screen.windows());
}

export async function capture(find: Finder): Promise<{ window: ScreenWindow; png: Uint8Array }> {
  const window = find(await listWindows());
  return { window, png: await (await openScreen()).capture(window) };
}

export function tap(find: Finder, at: Point): Promise<void> {
  return withWindow(find, async (screen, window) => {
    const point = await reachable(screen, window, at);
    for (const step of ["move", "press", "release"] as const) await screen.mouse(step, point);
  });
}

export async function swipe(find: Finder, from: Point, to: Point, milliseconds: number): Promise<void> {
  const path = Array.from({ length: SWIPE_STEPS }, (_, index) => {
    const share = (index + 1) / SWIPE_STEPS;
    return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  });
  let point = await withWindow(find, async (screen, window) => {
    for (const step of path) await reachable(screen, window, step);
    const start = await reachable(screen, window, from);
    await screen.mouse("move", start);
    await screen.mouse("press", start);
    return start;
  });
  try {
    for (const step of path) {
      await Bun.sleep(milliseconds / SWIPE_STEPS);
      await withWindow(find, async (screen, window) => {
        point = await reachable(screen, window, step);
        await screen.mouse("drag", point);
      });
    }
  } catch (cause) {
    throw new Error(`The swipe was let go part of the way. ${(cause as Error).message}`, { cause });
  } finally {
    // A release goes to the window that took the press, whatever lies over it by now.
    await (await openScreen()).mouse("release", point);
  }
}

/** Brings the window to the front, and waits until it is there. */
export async function raise(find: Finder): Promise<void> {
  await withWindow(find, (screen, window) => screen.raise(window));
  for (const deadline = Date.now() + RAISE_MS; Date.now() < deadline; await Bun.sleep(POLL_MS)) {
    const windows = await listWindows();
    const window = find(windows);
    if (windows[0]?.id === window.id) return;
  }
  throw new Error("Another window stays in front of it. Ask the user to move that one.");
}

async function withWindow<Result>(find: Finder, work: (screen: Screen, window: ScreenWindow) => Promise<Result>) {
  const screen = await openScreen();
  return screen.frozen(async () => work(screen, find(await screen.windows())));
}

async function reachable(screen: Screen, window: ScreenWindow, at: Point): Promise<Point> {
  const { x, y, width, height } = window;
  const point = { x: x + Math.round(at.x * (width - 1)), y: y + Math.round(at.y * (height - 1)) };
  if (position.safeParse(at).success && (await screen.reaches(window, point))) return point;
  throw new Error("That place is covered by another window or a menu, or is off the screen. Raise the window first.");
}

async function openScreen(): Promise<Screen> {
  return process.platform === "darwin" ? (await import("./mac.ts")).mac : (await import("./x11.ts")).X11.open();
}
