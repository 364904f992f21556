import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { reply, saveArtifact, settings, Unavailable } from "relay/adapter";
import * as z from "zod";
import { oneAtATime } from "../shared/one-at-a-time.ts";
import type { Point } from "../shared/screen/screen.ts";
import { capture, type Finder, listWindows, position, raise, swipe, tap } from "../shared/screen/window.ts";

const SLOTS = 4;
/** The game misses a tap on the arena that comes before it has lifted the card. */
const LIFT_MS = 120;

const inTurn = oneAtATime();

serveStdio(() => {
  const server = new McpServer({ name: "clash-royale", version: "1" });

  server.registerTool("window", {}, () =>
    inTurn(async () => {
      const { app, title, width, height } = phone(await listWindows());
      return reply({ app, title, width, height });
    }),
  );

  server.registerTool("screenshot", {}, () =>
    inTurn(async () => {
      const { window, png } = await capture(phone);
      return reply({ width: window.width, height: window.height }, await saveArtifact("phone.png", png));
    }),
  );

  server.registerTool("raise", {}, () => inTurn(() => raise(phone)).then(() => reply("The window is in front.")));

  server.registerTool("tap", { inputSchema: position }, (at) =>
    inTurn(() => tap(phone, at)).then(() => reply("The window got the tap.")),
  );

  const gesture = z.object({ from: position, to: position, milliseconds: z.number().min(50).max(5000).default(300) });
  server.registerTool("swipe", { inputSchema: gesture }, ({ from, to, milliseconds }) =>
    inTurn(() => swipe(phone, from, to, milliseconds)).then(() => reply("The window got the swipe.")),
  );

  const play = position.extend({ slot: z.int().min(1).max(SLOTS) });
  server.registerTool("deploy", { inputSchema: play }, ({ slot, ...at }) =>
    inTurn(async () => {
      const [card, tile] = [within("hand", { x: (slot - 0.5) / SLOTS, y: 0.5 }), within("arena", at)];
      await tap(phone, card);
      await Bun.sleep(LIFT_MS);
      await tap(phone, tile).catch((cause: Error) => {
        throw new Error(`Card ${slot} is selected, but not placed. ${cause.message}`, { cause });
      });
      return reply(`The window got a tap on card ${slot} and one on the arena.`);
    }),
  );
  return server;
});

/** By its program, as any browser tab can carry the game's name in its title. */
const phone: Finder = (windows) => {
  const apps = z.array(z.string()).parse(settings.apps);
  const [window, other] = windows.filter(({ app }) => apps.some((name) => name.toLowerCase() === app.toLowerCase()));
  if (other) throw new Error("More than one window mirrors a phone. Ask the user to close the others.");
  if (window) return window;
  throw new Unavailable(
    `No window of ${apps.join(" or ")} is on the screen. Mirror the phone, or name its program with \`relay adapter set clash-royale apps NAME\`.`,
  );
};

const edge = z.coerce.number().min(0).max(1);
const edges = z.tuple([edge, edge, edge, edge]).refine(([left, top, right, bottom]) => left < right && top < bottom);

/** From fractions of a part of the window to fractions of the whole. */
function within(part: "arena" | "hand", { x, y }: Point): Point {
  const { data } = edges.safeParse(settings[part]);
  if (!data) throw new Unavailable(`The setting ${part} must be four fractions: left, top, right and bottom.`);
  const [left, top, right, bottom] = data;
  return { x: left + x * (right - left), y: top + y * (bottom - top) };
}
