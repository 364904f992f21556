import { harnessNames } from "../../harness/registry.ts";
import type { CommandSpec } from "../table.ts";
import { ANY_DASHES, JSON_OPTION, SINGLE_DASH, withOption } from "./parameters.ts";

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

/** The commands for adapters, and for Relay itself. */
export const setupCommands: CommandSpec[] = [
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
    load: () => import("../adapter/command.ts"),
  },
  {
    name: "artifacts",
    summary: "List the files that adapters have captured",
    options: [JSON_OPTION],
    load: () => import("../artifacts.ts"),
  },
  {
    name: "mcp",
    summary: "Serve the enabled adapters to an MCP client, on stdio",
    options: [{ syntax: "--print-config <harness>", values: harnessNames, summary: "print its entry for a harness" }],
    load: () => import("../mcp.ts"),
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
    load: () => import("../commands/config.ts"),
  },
  {
    name: "doctor",
    summary: "Check the harnesses, the terminal, the store and the settings",
    options: [JSON_OPTION],
    load: () => import("../commands/doctor.ts"),
  },
  {
    name: "completion",
    summary: "Print a completion script",
    args: [{ syntax: "<shell>", values: ["bash", "zsh", "fish"] }],
    load: () => import("../commands/completion.ts"),
  },
  {
    name: "version",
    summary: "Print the version",
    options: [JSON_OPTION],
    load: () => import("../commands/version.ts"),
  },
];
