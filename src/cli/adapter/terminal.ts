import { createInterface } from "node:readline/promises";
import { isInsideAgent } from "../../adapter/person.ts";
import { printable } from "../../system/text.ts";

/** An agent can open a terminal too, and answer in it. */
export function hasPerson(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY && !isInsideAgent();
}

/** Anything but a yes is a no, Ctrl+C and Ctrl+D included. */
export async function askPerson(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await readLine(`${question} [y/N] `))?.trim() ?? "");
}

export async function readLine(prompt: string, { isSecret = false } = {}): Promise<string | undefined> {
  const output = isSecret ? undefined : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true, prompt: printable(prompt) });
  if (isSecret) process.stderr.write(printable(prompt));
  else lines.prompt();
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (isSecret) process.stderr.write("\n");
  return value;
}
