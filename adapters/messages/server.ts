import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { reply } from "relay/adapter";
import * as z from "zod";
import { isFullAddress, openChatDb, plainAddress } from "../shared/chat-db.ts";
import { scriptArgument } from "../shared/osascript.ts";
import { sendToAddress, sendToChat } from "../shared/send-text.ts";
import { saveAttachment } from "./attachments.ts";
import { findChats, findContacts } from "./chats.ts";
import { findMessages } from "./history.ts";

const limit = z.int().min(1).max(200).default(30);
const chat = z.string().describe("A `chat` from `chats` or `search`");
const before = z.int().optional().describe("The `before` of the last result, for older messages");
const text = scriptArgument.trim().min(1);
const address = z
  .string()
  .overwrite(plainAddress)
  .refine(isFullAddress, "Use an email address, or a number with its country code, such as +12025550100");

const listing = z.object({ query: z.string().default("").describe("Part of a name or an address"), limit });

serveStdio(() => {
  const server = new McpServer({ name: "messages", version: "1" });

  server.registerTool("chats", { inputSchema: listing }, ({ query, limit }) => {
    using db = openChatDb();
    const chats = findChats(db, query);
    return reply({ total: chats.length, chats: chats.slice(0, limit) });
  });

  server.registerTool("contacts", { inputSchema: listing }, ({ query, limit }) => {
    using db = openChatDb();
    const contacts = findContacts(db, query);
    return reply({ total: contacts.length, contacts: contacts.slice(0, limit) });
  });

  server.registerTool("read", { inputSchema: z.object({ chat: chat.optional(), before, limit }) }, (filter) => {
    using db = openChatDb();
    return reply(findMessages(db, filter));
  });

  const search = z.object({ query: scriptArgument.min(1).max(500), chat: chat.optional(), before, limit });
  server.registerTool("search", { inputSchema: search }, (filter) => {
    using db = openChatDb();
    return reply(findMessages(db, filter));
  });

  server.registerTool("attachment", { inputSchema: z.object({ id: z.int().optional() }) }, async ({ id }) => {
    using db = openChatDb();
    return reply("Saved.", await saveAttachment(db, id));
  });

  server.registerTool("send", { inputSchema: z.object({ chat, text }) }, async ({ chat, text }, { mcpReq }) =>
    reply(await sendToChat(chat, text, mcpReq.signal)),
  );

  server.registerTool("send_new", { inputSchema: z.object({ to: address, text }) }, async ({ to, text }, { mcpReq }) =>
    reply(await sendToAddress(to, text, mcpReq.signal)),
  );

  return server;
});
