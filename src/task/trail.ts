import { existsSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import type { ToolCall } from "../harness/events.ts";
import { isInside } from "../system/paths.ts";
import { shorten } from "../system/text.ts";
import { SUBCOMMANDS } from "./subcommands.ts";

/** One entry of a trail. */
export interface Step {
  kind: ToolCall["kind"];
  text: string;
  exitCode: number | null;
}

const STEP_LENGTH = 300;
/** Longer commands hold a file's content, and only their beginning says what they did. */
const READ_LENGTH = 16_000;
const SHELL = /^(?:ba|z|da|k)?sh$/;
const ASSIGNMENT = /^\w+\+?=/;
const PROGRAM = /^(?:[^=:]*\/)?([\w.+[-]+)$/;
/** Words that come before a command. */
const KEYWORD = /^(?:if|then|elif|else|while|until|do|time|[!{(])$/;
const CLOSING_KEYWORD = /^(?:fi|done|\})$/;
const OPERATOR = /^(?:&&|\|\||[;|&\n])$/;
const IGNORED = /^#|^\\\n$|^\)$/;
/** A comment, a continued line, an operator, a redirection, or a word with its quotes. */
const TOKEN = /#[^\n]*|\\\n|&&|\|\||\(\(|&?[<>]+[&|]?|(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^ \t\n;|&<>()'"\\])+|[^ \t]/gs;
const QUOTATION = /\\(.)|'([^']*)'|"((?:\\.|[^"\\])*)"/gs;
/** These have a syntax of their own, inside double quotes too. */
const EXPANSION = /`|\$[([]|\$\{(?!\w+\})/;
/** A here-document, an open or escaping quote, a pattern, arithmetic. */
const CONSTRUCT = /(?<!<)<<(?!<)|\$'|^(?:['"]|case|\[\[|\(\()$/;
/** A line continued with no space can join two characters into any of those. */
const JOINED_LINE = /(?<=\S)\\\n/;

/** What may be stored of a tool call. Anything in a command that is not known to be harmless can be a secret. */
export function stepOf(call: ToolCall, directory: string): Step {
  if (call.kind === "file") return { kind: "file", text: inside(directory, call.path) ?? call.path, exitCode: null };
  const text = shorten(redact(call.command.slice(0, READ_LENGTH), directory), STEP_LENGTH) || "…";
  return { kind: "command", text, exitCode: call.exitCode ?? null };
}

export function describeStep({ kind, text, exitCode }: Step): string {
  if (kind === "file") return `changed ${text}`;
  return exitCode === null ? `ran ${text}` : `ran ${text} (exit ${exitCode})`;
}

function redact(script: string, directory: string): string {
  const parts: string[] = [];
  let words: string[] = [];
  let operator = "";
  const endCommand = (): void => {
    const command = redactCommand(words, directory);
    if (command) parts.push(parts.length > 0 ? `${operator} ${command}` : command);
    words = [];
  };
  const [readable = ""] = script.split(JOINED_LINE);
  for (const [token] of readable.matchAll(TOKEN)) {
    if (IGNORED.test(token)) continue;
    if (isOpaque(token, words)) {
      words.push("…");
      break;
    }
    if (!OPERATOR.test(token)) words.push(token);
    else if (words.length > 0) {
      endCommand();
      operator = /[;\n]/.test(token) ? ";" : ` ${token}`;
    }
  }
  endCommand();
  return parts.join("");
}

/** Whether what looks like a command may be data from here on. */
function isOpaque(token: string, before: string[]): boolean {
  // Anywhere but ahead of a command, it opens a substitution, a list or a pattern.
  if (token === "(") return !before.every((word) => KEYWORD.test(word));
  const active = token.replace(QUOTATION, (_, escaped?: string, __?: string, double = "") =>
    escaped ? "_" : EXPANSION.test(double.replace(/\\./gs, "_")) ? "`" : "''",
  );
  return EXPANSION.test(active) || CONSTRUCT.test(active);
}

function redactCommand(words: string[], directory: string): string {
  const [shell = "", flags = "", script] = words;
  // Harnesses wrap what they run in `bash -lc`.
  if (script && SHELL.test(basename(shell)) && /^-\w*c$/.test(flags)) return redact(unquote(script), directory);
  const start = words.findIndex((word) => !ASSIGNMENT.test(word) && !KEYWORD.test(word));
  if (start < 0 || CLOSING_KEYWORD.test(words[start] ?? "")) return "";
  const [path = "", ...args] = words.slice(start).map(unquote);
  const program = PROGRAM.exec(path)?.[1];
  if (!program) return "…";
  const kept = args.map((arg, index) =>
    (index === 0 && SUBCOMMANDS.get(program)?.has(arg)) || isWorkspaceFile(arg, directory) ? arg : "…",
  );
  const name = isWorkspaceFile(path, directory) ? path : program;
  return [name, ...kept].join(" ").replace(/…(?: …)+/g, "…");
}

function unquote(word: string): string {
  return word.replace(
    QUOTATION,
    (_, escaped?: string, single?: string, double = "") =>
      escaped?.replace("\n", "") ?? single ?? double.replace(/\\([$`"\\])/g, "$1"),
  );
}

function isWorkspaceFile(word: string, directory: string): boolean {
  // Resolving drops the segment before a `..`, and that segment could be anything.
  if (word === "" || word.includes("..")) return false;
  return inside(directory, word) !== undefined && existsSync(resolve(directory, word));
}

/** The path from `directory`, unless it leads out of it. */
function inside(directory: string, path: string): string | undefined {
  const target = resolve(directory, path);
  return isInside(directory, target) ? relative(directory, target) : undefined;
}
