import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { reply, saveArtifact } from "relay/adapter";
import * as z from "zod";
import { oneAtATime } from "../shared/one-at-a-time.ts";
import { capture, position, raise, tap } from "../shared/screen/window.ts";
import { granted, processesOf, running, windowOf } from "./grants.ts";
import { type Control, controlsOf, describe, locate, render } from "./tree.ts";

/** How long an application gets to show the effect of an action. */
const EFFECT_MS = 2000;
const REPAINT_MS = 150;
const POLL_MS = 50;

const app = z.string();
const ref = z.string();
const window = z.object({ app, title: z.string().optional() });
const inTurn = oneAtATime();

serveStdio(() => {
  const server = new McpServer({ name: "desktop", version: "1" });

  server.registerTool("apps", {}, async () => {
    if (granted.length === 0) return reply("None is granted. A person runs `relay adapter set desktop apps NAME…`.");
    const stateOf = async (name: string) => ({ name, isRunning: (await processesOf(name)).length > 0 });
    return reply(await Promise.all(granted.map(stateOf)));
  });

  server.registerTool("tree", { inputSchema: z.object({ app }) }, async ({ app }) => {
    await running(app);
    return reply(render(await controlsOf(app)));
  });

  server.registerTool("press", { inputSchema: z.object({ ref }) }, ({ ref }) =>
    inTurn(async () => {
      const { app, element, controls } = await locate(ref);
      await element.press();
      return reply(`Pressed. ${await changesSince(controls, app)}`);
    }),
  );

  // The text goes to the element, not to the keyboard, so it cannot land in whatever has taken the focus.
  server.registerTool("type", { inputSchema: z.object({ ref, text: z.string().max(100_000) }) }, ({ ref, text }) =>
    inTurn(async () => {
      const { element } = await locate(ref);
      if (!element.editable) throw new Error(`${ref} is a ${element.role} that takes no text.`);
      await element.setValue(text);
      const value = (await locate(ref)).element.value ?? "";
      return reply(value === text ? "The field holds the text." : `The field shows ${JSON.stringify(value)}.`);
    }),
  );

  server.registerTool("screenshot", { inputSchema: window }, (args) =>
    inTurn(async () => {
      // On X11, a window that was just uncovered shows the other's pixels until it repaints. So it is found to be
      // clear, its application answers, and only then is it captured.
      await capture(await windowOf(args));
      const find = await windowOf(args);
      await Bun.sleep(REPAINT_MS);
      const { window, png } = await capture(find);
      const { title, width, height } = window;
      return reply({ title, width, height }, await saveArtifact(`${args.app}.png`, png));
    }),
  );

  server.registerTool("raise", { inputSchema: window }, (args) =>
    inTurn(async () => {
      await raise(await windowOf(args));
      return reply("The window is in front.");
    }),
  );

  server.registerTool("click", { inputSchema: window.extend(position.shape) }, ({ x, y, ...args }) =>
    inTurn(async () => {
      const controls = await controlsOf(args.app);
      await tap(await windowOf(args), { x, y });
      return reply(`Clicked. ${await changesSince(controls, args.app)}`);
    }),
  );
  return server;
});

async function changesSince(before: Control[], app: string): Promise<string> {
  const old = new Set(before.map(describe));
  for (const deadline = Date.now() + EFFECT_MS; Date.now() < deadline; await Bun.sleep(POLL_MS)) {
    const after = await controlsOf(app);
    if (after.length === 0) return `${app} has no window left.`;
    const changed = after.filter((control) => !old.has(describe(control)));
    const kept = new Set(after.map(({ ref }) => ref));
    const gone = before.map(({ ref }) => ref).filter((ref) => !kept.has(ref));
    const parts = [changed.length > 0 && `Now:\n${render(changed)}`, gone.length > 0 && `Gone: ${gone.join(" ")}`];
    if (parts.some(Boolean)) return parts.filter(Boolean).join("\n");
  }
  return "Nothing in the tree has changed.";
}
