import { harnesses, harnessNames } from "../harness/registry.ts";
import type { RelayError } from "../system/errors.ts";
import type { ExportFormat } from "../task/export.ts";

/** One command. Parsing, help and completion are all made from this. */
export interface CommandSpec {
  name: string;
  summary: string;
  args?: Parameter[];
  options?: (Parameter & { summary: string })[];
  /** Words that are text although they look like options. */
  text?: RegExp;
  /** Refuses an option that is repeated, or that has another option for its value. */
  isStrict?: boolean;
  load(): Promise<{
    run(words: string[], options: Options): void | Promise<void>;
    /** For a command that reports a usage error in its own way. */
    refuse?(misuse: Misuse): void;
  }>;
}

export interface Misuse {
  error: RelayError;
  /** Its kind, such as `unknown-option`. */
  reason: string;
  /** Those that were read before it. */
  options: Options;
}

export interface Parameter {
  /** In commander's notation, such as `[id]` or `--with <harness>`. */
  syntax: string;
  /** The only values allowed, or else the kind of value to complete. */
  values?: readonly string[] | "directory" | "file" | "setting" | "task";
}

export interface Options {
  all?: boolean;
  docs?: string;
  export?: boolean;
  force?: boolean;
  fork?: boolean;
  format?: ExportFormat;
  from?: string;
  json?: boolean;
  limit?: string;
  messageFile?: string;
  model?: string;
  open?: boolean;
  out?: string;
  port?: string;
  printConfig?: string;
  timeout?: string;
  to?: string;
  with?: string;
  yes?: boolean;
}

const ADAPTER_ACTIONS = [
  "list",
  "show",
  "new",
  "improve",
  "enable",
  "disable",
  "add",
  "remove",
  "test",
  "call",
  "logs",
  "allow",
  "revoke",
  "set",
  "reset",
] as const;
export type AdapterAction = (typeof ADAPTER_ACTIONS)[number];

const JSON_OPTION = { syntax: "--json", summary: "print JSON" };
const TASK_ID: Parameter = { syntax: "[id]", values: "task" };
/** In prose, `-x` is a word, while `--xyz` is more likely a mistyped option. */
const SINGLE_DASH = /^-[^-]|\s/;
const ANY_DASHES = /^-/;

function withOption(summary: string) {
  return { syntax: "--with <harness>", values: harnessNames, summary };
}

export const commands: readonly CommandSpec[] = [
  ...harnesses.map(
    ({ name, label }): CommandSpec => ({
      name,
      summary: `Open the task in ${label}; arguments after -- go to it`,
      args: [{ syntax: "[dir]", values: "directory" }],
      load: async () => {
        const { open } = await import("./open.ts");
        return { run: ([directory = "."]) => open({ harness: name, directory, args: [] }) };
      },
    }),
  ),
  {
    name: "ask",
    summary: "Run one turn with no TUI; piped input joins the message",
    args: [{ syntax: "[message...]" }],
    options: [
      withOption("the harness, which becomes the active one"),
      { syntax: "--model <model>", summary: "the model, remembered for this task and harness" },
      JSON_OPTION,
    ],
    text: SINGLE_DASH,
    load: () => import("./commands/ask.ts"),
  },
  {
    name: "send",
    summary: "Ask another session one question, and print its reply",
    args: [{ syntax: "[message...]" }],
    options: [
      { syntax: "--to <agent:id>", summary: "a harness or an alias, and a session's id or a prefix of that" },
      { syntax: "--from <agent:id>", summary: "a label for the sender" },
      { syntax: "--fork", summary: "ask a throwaway copy, read-only, whether the session is open or closed" },
      { syntax: "--open", summary: "queue it in the live session, which answers with its own permissions" },
      { syntax: "--message-file <path>", values: "file", summary: "read the message from a file" },
      { syntax: "--model <model>", summary: "the model for this turn alone" },
      { syntax: "--timeout <seconds>", summary: "for all of it, from 10 to 3600 (600)" },
      { syntax: "--no-export", summary: "keep no .relay.md record" },
      JSON_OPTION,
    ],
    text: /\s/,
    isStrict: true,
    load: () => import("./commands/send.ts"),
  },
  {
    name: "web",
    summary: "Open the tasks, adapters and artifacts in a browser",
    args: [{ syntax: "[dir]", values: "directory" }],
    options: [
      { syntax: "--port <port>", summary: "listen on this port of 127.0.0.1, not on a free one" },
      { syntax: "--no-open", summary: "only print the link" },
    ],
    load: () => import("./commands/web.ts"),
  },
  {
    name: "new",
    summary: "Begin a task in this directory",
    args: [{ syntax: "[title...]" }],
    options: [withOption("its active harness"), JSON_OPTION],
    text: SINGLE_DASH,
    load: () => import("./commands/new.ts"),
  },
  {
    name: "use",
    summary: "Choose the harness for the next turn",
    args: [{ syntax: "<harness>", values: harnessNames }],
    options: [JSON_OPTION],
    load: () => import("./commands/use.ts"),
  },
  {
    name: "status",
    summary: "Show the current task and its sessions",
    options: [JSON_OPTION],
    load: () => import("./commands/status.ts"),
  },
  {
    name: "history",
    summary: "Print the conversation",
    args: [TASK_ID],
    options: [JSON_OPTION],
    load: () => import("./commands/history.ts"),
  },
  {
    name: "handoff",
    summary: "Print what a harness would be handed with the next prompt",
    options: [{ syntax: "--to <harness>", values: harnessNames, summary: "the destination" }, JSON_OPTION],
    load: () => import("./commands/handoff.ts"),
  },
  { name: "list", summary: "List all tasks", options: [JSON_OPTION], load: () => import("./commands/list.ts") },
  {
    name: "thread",
    summary: "Select a task by its id, or a prefix of that",
    args: [{ ...TASK_ID, syntax: "<id>" }],
    options: [JSON_OPTION],
    load: () => import("./commands/thread.ts"),
  },
  {
    name: "rename",
    summary: "Give the current task a title",
    args: [{ syntax: "<title...>" }],
    options: [JSON_OPTION],
    text: SINGLE_DASH,
    load: () => import("./commands/rename.ts"),
  },
  {
    name: "search",
    summary: "Find the messages, in all tasks, that hold every word",
    args: [{ syntax: "<words...>" }],
    options: [{ syntax: "--limit <count>", summary: "how many to show, newest first (20)" }, JSON_OPTION],
    text: ANY_DASHES,
    load: () => import("./commands/search.ts"),
  },
  {
    name: "export",
    summary: "Write a task out as JSON or Markdown",
    args: [TASK_ID],
    options: [
      { syntax: "--out <file>", values: "file", summary: "write to a private file" },
      { syntax: "--format <format>", values: ["json", "markdown"], summary: "JSON, unless the file ends in .md" },
      { syntax: "--force", summary: "replace the file if it exists" },
      JSON_OPTION,
    ],
    load: () => import("./commands/export.ts"),
  },
  {
    name: "delete",
    summary: "Erase a task; its files and native sessions stay",
    args: [TASK_ID],
    options: [{ syntax: "--force", summary: "confirm it" }, JSON_OPTION],
    load: () => import("./commands/delete.ts"),
  },
  {
    name: "sessions",
    summary: "List the native sessions of this directory",
    options: [{ syntax: "--all", summary: "of every directory" }, withOption("of one harness"), JSON_OPTION],
    load: () => import("./commands/sessions.ts"),
  },
  {
    name: "adopt",
    summary: "Make a native session a task",
    args: [{ syntax: "<harness:id>" }],
    options: [JSON_OPTION],
    load: () => import("./commands/adopt.ts"),
  },
  {
    name: "native",
    summary: "Print the command that resumes a session without Relay",
    args: [{ syntax: "[harness]", values: harnessNames }],
    options: [JSON_OPTION],
    load: () => import("./commands/native.ts"),
  },
  {
    name: "adapter",
    summary: `Manage the adapters that operate applications: ${ADAPTER_ACTIONS.join(", ")}`,
    args: [{ syntax: "[action]", values: ADAPTER_ACTIONS }, { syntax: "[words...]" }],
    options: [
      withOption("the harness that generates it"),
      { syntax: "--model <model>", summary: "the model that generates it" },
      { syntax: "--docs <path>", values: "file", summary: "the application's documentation, for the generator" },
      { syntax: "--yes", summary: "accept an adapter's permissions without being asked" },
      { syntax: "--force", summary: "confirm a removal" },
      JSON_OPTION,
    ],
    text: SINGLE_DASH,
    load: () => import("./adapter/command.ts"),
  },
  {
    name: "artifacts",
    summary: "List the files that adapters have captured",
    options: [JSON_OPTION],
    load: () => import("./artifacts.ts"),
  },
  {
    name: "mcp",
    summary: "Serve the enabled adapters to an MCP client, on stdio",
    options: [{ syntax: "--print-config <harness>", values: harnessNames, summary: "print its entry for a harness" }],
    load: () => import("./mcp.ts"),
  },
  {
    name: "config",
    summary: "Show the settings, or get, set or reset one",
    args: [
      { syntax: "[action]", values: ["get", "set", "reset"] },
      { syntax: "[key]", values: "setting" },
      { syntax: "[value...]" },
    ],
    options: [JSON_OPTION],
    text: ANY_DASHES,
    load: () => import("./commands/config.ts"),
  },
  {
    name: "doctor",
    summary: "Check the harnesses, the terminal, the store and the settings",
    options: [JSON_OPTION],
    load: () => import("./commands/doctor.ts"),
  },
  {
    name: "completion",
    summary: "Print a completion script",
    args: [{ syntax: "<shell>", values: ["bash", "zsh", "fish"] }],
    load: () => import("./commands/completion.ts"),
  },
  {
    name: "version",
    summary: "Print the version",
    options: [JSON_OPTION],
    load: () => import("./commands/version.ts"),
  },
];
