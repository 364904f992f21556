import { App, PermissionDeniedError } from "@crowecawcaw/xa11y";
import { settings, Unavailable } from "relay/adapter";
import * as z from "zod";
import type { Finder } from "../shared/screen/window.ts";

const PATIENCE_MS = 10_000;

export const granted = z.array(z.string()).parse(settings.apps);

/** The running processes of a granted application. Every tool gets to an application through here. */
export async function processesOf(name: string): Promise<App[]> {
  if (!granted.some((each) => isSame(each, name))) {
    throw new Unavailable(
      `${JSON.stringify(name)} is not granted. A person can name all that are with \`relay adapter set desktop apps NAME…\`.`,
    );
  }
  const apps = await listApps().catch((cause: Error) => {
    const nextStep =
      process.platform === "darwin" && cause instanceof PermissionDeniedError
        ? "A person can allow the terminal that runs Relay under System Settings > Privacy & Security > Accessibility."
        : "It needs a desktop session with at-spi2-core.";
    throw new Unavailable(`The accessibility service does not answer: ${cause.message}\n${nextStep}`, { cause });
  });
  if (!apps)
    throw new Error(`An application has not answered for ${PATIENCE_MS / 1000} s. Try again once it responds.`);
  return apps.filter((app) => isSame(app.name, name) && app.pid !== null);
}

export async function running(name: string): Promise<App[]> {
  const apps = await processesOf(name);
  if (apps.length === 0) throw new Unavailable(`${name} is not running, or offers no accessibility tree. Open it.`);
  return apps;
}

/** Goes by the process that owns a window, never by what a window calls itself. */
export async function windowOf({ app, title }: { app: string; title?: string | undefined }): Promise<Finder> {
  const pids = (await running(app)).map(({ pid }) => pid);
  return (windows) => {
    const own = windows.filter(({ pid }) => pid !== undefined && pids.includes(pid));
    const window = own.find((each) => title === undefined || each.title === title);
    if (window) return window;
    throw new Error(
      `${app} has no such window on the screen. It has ${JSON.stringify(own.map((each) => each.title))}.`,
    );
  };
}

/** The list waits for every application to give its name, so one that hangs would hold it up for good. */
function listApps(): Promise<App[] | undefined> {
  return Promise.race([App.list(), Bun.sleep(PATIENCE_MS).then(() => undefined)]);
}

function isSame(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}
