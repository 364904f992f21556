import { Unavailable } from "relay/adapter";
import * as z from "zod";
import { type ProgramOptions, runMacProgram, TimedOut } from "./mac-program.ts";

interface ScriptOptions extends Omit<ProgramOptions, "input"> {
  language?: "AppleScript" | "JavaScript";
  args?: string[];
}

/** Runs a script. Its arguments reach the `run` handler as a list of strings, and never become part of its source. */
export async function runScript(script: string, options: ScriptOptions): Promise<string> {
  const { language = "AppleScript", args = [], ...limits } = options;
  try {
    // The "-" stands for stdin and ends the options, so an argument may start with a dash.
    return await runMacProgram("osascript", ["-l", language, "-", ...args], { input: script, ...limits });
  } catch (error) {
    throw error instanceof Error ? explained(error) : error;
  }
}

export const scriptArgument = z
  .string()
  .max(20_000)
  .refine((text) => !text.includes("\0"), "A program's argument cannot hold a NUL character");

const PRIVACY = "System Settings > Privacy & Security";
const ACCESSIBILITY = `A person can allow the terminal that runs Relay under ${PRIVACY} > Accessibility.`;
const SYNTAX = "The script does not compile. Check its terms against the application's dictionary.";

/** By error number: what only a person can put right. */
const REFUSALS: Record<string, string> = {
  "-1743": `macOS forbids controlling that application. A person can allow the terminal that runs Relay under ${PRIVACY} > Automation.`,
  "-25211": ACCESSIBILITY,
  "1002": ACCESSIBILITY,
  "-600": "The application is not running. Open it first.",
  "-10814": "No application has that name. Use the name that Finder shows.",
};

const MISTAKES: Record<string, string> = {
  "-128": "The user cancelled it.",
  "-1700": "A value is not of the type that the command takes.",
  "-1708": "The application does not know that command. Read its dictionary.",
  "-1719": "There is no item at that index. Count the items first.",
  "-1728": "The object that the script names does not exist. List what is there first.",
  "-2740": SYNTAX,
  "-2741": SYNTAX,
};

/** osascript ends its complaint with the error's number, which unlike the words is the same in every language. */
function explained(error: Error): Error {
  const number = /\((-?\d+)\)$/.exec(error.message)?.[1] ?? "";
  if (number === "-1712") return new TimedOut(`${error.message}\nThe application did not answer, but may have acted.`);
  if (REFUSALS[number]) return new Unavailable(`${error.message}\n${REFUSALS[number]}`);
  return MISTAKES[number] ? new Error(`${error.message}\n${MISTAKES[number]}`) : error;
}
