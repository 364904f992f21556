import { McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { confirm, onStop, reply } from "relay/adapter";
import * as z from "zod";
import { collect, dig } from "./dig.ts";
import { fight, findTarget } from "./fight.ts";
import { craft, eat, equip } from "./items.ts";
import { follow, walk } from "./move.ts";
import { observe, say } from "./observe.ts";
import { place } from "./place.ts";
import { type Actor, Session } from "./session.ts";
import { blockList, build, capture, readStructure } from "./structure.ts";
import { findBlocks, gameName, point, pointOf } from "./world.ts";

const count = z.int().min(1).max(64);
const slot = z.enum(["hand", "off-hand", "head", "torso", "legs", "feet"]).default("hand");
const target = z.union([z.string(), z.int()]).describe("A name or an id from `observe`. A name means the nearest");
// A second line could hide a command, and a server kicks whoever sends a control character or "§".
const line = z
  .string()
  .trim()
  .min(1)
  .max(256)
  .refine((text) => !/[\p{Cc}§]/u.test(text), "Use one line of plain text");

onStop(Session.leave);

serveStdio(() => {
  const server = new McpServer({ name: "minecraft", version: "1" });
  registerSenses(server);
  registerActions(server);

  server.registerTool("chat", { inputSchema: z.object({ text: line }) }, async ({ text }, context) => {
    if (text.startsWith("/")) await confirm(context, "command", `Run ${text} on the server?`);
    return reply(await say(await Session.get(), text, context.mcpReq.signal));
  });
  server.registerTool("stop", {}, async ({ mcpReq }) => {
    const session = await Session.get();
    const { doing } = session;
    await session.halt(mcpReq.signal);
    return reply({ stopped: doing ?? null, position: pointOf(session.bot.entity.position) });
  });
  server.registerTool("leave", {}, () => Session.leave().then(() => reply("The bot is off the server.")));
  return server;
});

function registerSenses(server: McpServer): void {
  server.registerTool("observe", {}, async () => reply(observe(await Session.get())));

  const search = z.object({ block: gameName, distance: z.int().min(1).max(64).default(32), count: count.default(10) });
  server.registerTool("find_blocks", { inputSchema: search }, async ({ block, distance, count }) =>
    reply(findBlocks((await Session.get()).bot, block, distance, count).map(pointOf)),
  );

  const box = z.object({ from: point.optional(), to: point.optional() });
  server.registerTool("capture", { inputSchema: box }, async ({ from, to }) => {
    const { bot } = await Session.get();
    const here = bot.entity.position.floored();
    const { summary, link } = await capture(bot, from ?? here.offset(-4, 0, -4), to ?? here.offset(4, 8, 4));
    return reply(summary, link);
  });
}

/** The tools that take the bot's body. */
function registerActions(server: McpServer): void {
  function action<Shape extends z.ZodRawShape>(
    name: string,
    shape: Shape,
    work: (actor: Actor, args: z.output<z.ZodObject<Shape>>, context: ServerContext) => Promise<unknown>,
  ): void {
    const inputSchema: z.ZodType<z.output<z.ZodObject<Shape>>> = z.object(shape);
    server.registerTool(name, { inputSchema }, async (args, context) => {
      const session = await Session.get();
      return reply(await session.act(name, context.mcpReq.signal, (actor) => work(actor, args, context)));
    });
  }

  action("walk", { to: point, within: z.int().min(0).max(32).default(1) }, async (actor, { to, within }) => {
    await walk(actor, to, within);
    return { position: pointOf(actor.bot.entity.position) };
  });
  action("follow", { player: z.string() }, (actor, { player }) => follow(actor, player));
  action("dig", { at: point }, (actor, { at }) => dig(actor, at));
  action("collect", { block: gameName, count: count.default(1) }, (actor, { block, count }) =>
    collect(actor, block, count),
  );
  action("place", { block: gameName, at: point }, (actor, { block, at }) => place(actor, block, at));
  action("equip", { item: gameName, slot }, (actor, { item, slot }) => equip(actor, item, slot));
  action("craft", { item: gameName, count: count.default(1) }, (actor, { item, count }) => craft(actor, item, count));
  action("eat", { food: gameName.optional() }, (actor, { food }) => eat(actor, food));
  action("fight", { target, seconds: z.int().min(1).max(100).default(30) }, async (actor, args, context) => {
    const entity = findTarget(actor.bot, args.target);
    if (entity.type === "player") await confirm(context, "attack_player", `Attack ${entity.username}?`);
    return fight(actor, entity, args.seconds);
  });
  const plan = {
    origin: point,
    structure: z.union([
      z.string().describe("An artifact's URI"),
      blockList.describe("Positions count from the origin"),
    ]),
  };
  action("build", plan, async (actor, { origin, structure }) =>
    build(actor, typeof structure === "string" ? await readStructure(structure) : structure, origin),
  );
}
