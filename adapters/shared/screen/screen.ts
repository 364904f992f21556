/** In the screen's own coordinates. */
export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  width: number;
  height: number;
}

export interface ScreenWindow extends Rect {
  id: number;
  pid: number | undefined;
  /** Its application's name on macOS, its class on X11. */
  app: string;
  title: string;
}

export type MouseStep = "move" | "press" | "drag" | "release";

/** What a window system must offer. `window.ts` keeps its use inside one window. */
export interface Screen {
  /** The applications' windows that are on screen, front to back. */
  windows(): Promise<ScreenWindow[]>;
  /** Whether a press at the point would reach the window. */
  reaches(window: ScreenWindow, point: Point): Promise<boolean>;
  mouse(step: MouseStep, point: Point): Promise<void>;
  /** A PNG with no other application's pixels in it. Throws if that cannot be had. */
  capture(window: ScreenWindow): Promise<Uint8Array>;
  raise(window: ScreenWindow): Promise<void>;
  /** Runs `work` while no window can move, appear or go, where the system can promise that. */
  frozen<Result>(work: () => Promise<Result>): Promise<Result>;
}
