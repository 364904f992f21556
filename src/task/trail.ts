import { existsSync } from "node:fs";
import { basename, isAbsolute, relative, resolve } from "node:path";
import type { ToolCall } from "../harness/events.ts";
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
const PROGRAM = /^[\w.+[-]+$/;
/** Words that come before a command. */
const KEYWORD = /^(?:if|then|elif|else|while|until|do|time|[!{(])$/;
const CLOSING_KEYWORD = /^(?:fi|done|[})])$/;
const OPERATOR = /^(?:&&|\|\||[;|&\n])$/;
/** A comment, an operator, a redirection, or a word with its quotes. */
const TOKEN = /#[^\n]*|&&|\|\||&?[<>]+&?|[;|&\n]|(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s;|&<>'"\\])+|\S/gs;
/** After these, what looks like a command may be data: a here-document, an expansion, a pattern, an open quote. */
const OPAQUE = /^<<(?!<)|^['"]$|^case$|^\[\[$|^[^'"]*(?:\$'|\$\{[^}]*$|.\()|`|\$\(/s;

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
  for (const [token] of script.replaceAll("\\\n", "").matchAll(TOKEN)) {
    if (token.startsWith("#")) continue;
    if (OPERATOR.test(token)) {
      if (words.length === 0) continue;
      endCommand();
      operator = /[;\n]/.test(token) ? ";" : ` ${token}`;
      continue;
    }
    // A quoted script is one word, whatever is in it, unless it was cut short of its closing quote.
    const isScript = runsScript(words) && token.length > 1;
    words.push(isScript || !OPAQUE.test(token) ? token : "…");
    if (words.at(-1) === "…") break;
  }
  endCommand();
  return parts.join("");
}

function redactCommand(words: string[], directory: string): string {
  if (runsScript(words.slice(0, 2)) && words[2]) return redact(unquote(words[2]), directory);
  const start = words.findIndex((word) => !ASSIGNMENT.test(word) && !KEYWORD.test(word));
  if (start < 0 || CLOSING_KEYWORD.test(words[start] ?? "")) return "";
  const [first = "", ...args] = words.slice(start).map(unquote);
  const path = first.replace(/^\(+/, "");
  const program = basename(path);
  if (!PROGRAM.test(program)) return "…";
  const kept = args.map((arg, index) =>
    (index === 0 && SUBCOMMANDS.get(program)?.has(arg)) || isWorkspaceFile(arg, directory) ? arg : "…",
  );
  const name = isWorkspaceFile(path, directory) ? path : program;
  return [name, ...kept].join(" ").replace(/…(?: …)+/g, "…");
}

/** Whether the next word is the script of `bash -lc`, in which harnesses wrap what they run. */
function runsScript([program = "", flags = "", ...rest]: string[]): boolean {
  return rest.length === 0 && SHELL.test(basename(program)) && /^-\w*c$/.test(flags);
}

function unquote(word: string): string {
  return word.replace(
    /\\(.)|'([^']*)'|"((?:\\.|[^"\\])*)"/gs,
    (_, escaped?: string, single?: string, double = "") => escaped ?? single ?? double.replace(/\\([$`"\\])/g, "$1"),
  );
}

function isWorkspaceFile(word: string, directory: string): boolean {
  // Resolving drops the segment before a `..`, and that segment could be anything.
  if (word === "" || word.includes("..")) return false;
  return inside(directory, word) !== undefined && existsSync(resolve(directory, word));
}

/** The path from `directory`, unless it leads out of it. */
function inside(directory: string, path: string): string | undefined {
  const within = relative(directory, resolve(directory, path));
  return /^\.\.(?:\/|$)/.test(within) || isAbsolute(within) ? undefined : within;
}
