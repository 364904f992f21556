import type { ModelRequest } from "./request.ts";

/** What the model does with one request. A failure wins over a call, and a call over text. */
export interface Reply {
  text?: string;
  /** The most pieces that the text is streamed in. */
  pieces?: number;
  call?: ToolCall;
  fail?: Failure;
  /** Send nothing until this name is released. */
  hold?: string;
  /** Send the first piece of text, and the rest when this name is released. */
  pause?: string;
}

export interface ToolCall {
  name: string;
  namespace?: string;
  input: unknown;
}

/** An HTTP status, or the answer that an exhausted plan gets. */
export type Failure = number | "usage-limit";

const ECHO_LENGTH = 80;

/** Chooses a reply from the keywords in the prompt. docs/testing.md lists them. */
export function decide(request: ModelRequest): Reply {
  const { prompt } = request;
  const argument = (pattern: RegExp) => [...prompt.matchAll(pattern)].at(-1)?.[1];
  const pause = argument(/PAUSE:([\w-]+)/g);
  const status = argument(/FAIL:(\d{3})/g);
  const fail = prompt.includes("USAGELIMIT") ? "usage-limit" : status ? Number(status) : undefined;
  if (request.toolResult !== undefined) return { text: "tool finished", pause, fail };

  const hold = argument(/HOLD:([\w-]+)/g);
  const call = namedCall(prompt) ?? shellCall(request, argument(/RUN:`([^`]+)`/g));
  if (call) return { hold, call };
  // Lower case, so that an echo is told apart from its prompt on screen and repeats no keyword or mark.
  const echo = `echo ${[...prompt].slice(-ECHO_LENGTH).join("").toLowerCase()}`;
  return { hold, pause, fail, text: prompt.includes("RECALL") ? recall(request) : echo };
}

/** A fixed answer, so that a title never looks like the reply that a test is waiting for. */
export function decideSide(request: ModelRequest): Reply {
  const isOpenCodeTitle = request.harness === "opencode" && request.texts.user[0]?.startsWith("Generate a title");
  if (isOpenCodeTitle) return { text: `Scripted aside ${titleWords(request.prompt)}` };
  const wantsJson = request.body.text?.format !== undefined || /"json_schema"/.test(JSON.stringify(request.body));
  return { text: wantsJson ? JSON.stringify({ title: "Scripted aside" }) : "Scripted aside" };
}

/** OpenCode's picker finds a session by its title alone, so that holds the prompt, in a form unlike any on screen. */
export function titleWords(prompt: string): string {
  return prompt.toLowerCase().replace(/\W+/g, ".").slice(0, 40);
}

function recall(request: ModelRequest): string {
  const marks = new Set(request.text.match(/(?<=MARK-)\w+/g));
  return `recalled [${[...marks].join(" ")}]`;
}

function namedCall(prompt: string): ToolCall | undefined {
  const [, namespace, name, json] = /CALL:(?:([\w-]+)\/)?([\w-]+) (\{.*\})/.exec(prompt) ?? [];
  return name && json ? { namespace, name, input: JSON.parse(json) } : undefined;
}

export function shellCall({ harness, prompt }: ModelRequest, command: string | undefined): ToolCall | undefined {
  if (command === undefined) return undefined;
  if (harness !== "codex") {
    return { name: harness === "claude" ? "Bash" : "bash", input: { command, description: "Scripted command" } };
  }
  const escalation = { sandbox_permissions: "require_escalated", justification: "Scripted command" };
  return { name: "exec_command", input: { cmd: command, ...(prompt.includes("ESCALATE") && escalation) } };
}
