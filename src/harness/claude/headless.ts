import type { Subprocess } from "bun";
import * as z from "zod/mini";
import { describeExit, spawnChild, tailOf } from "../../system/child.ts";
import { RelayError } from "../../system/errors.ts";
import { linesOf } from "../../system/lines.ts";
import { GRACE_MS } from "../../system/signal.ts";
import type { Handoff, LaunchOptions } from "../harness.ts";
import { environmentFor, findTranscript, LABEL, parseJson } from "./home.ts";
import { row } from "./rows.ts";

const fromAgent = { parent_tool_use_id: z.nullish(z.string()) };
const text = z.optional(z.string());

const output = z.discriminatedUnion("type", [
  z.extend(row, { type: z.literal(["user", "assistant"]), ...fromAgent }),
  z.object({
    type: z.literal("stream_event"),
    event: z.object({ delta: z.optional(z.object({ text })) }),
    ...fromAgent,
  }),
  z.object({ type: z.literal("command_lifecycle"), command_uuid: z.string(), state: z.string() }),
  z.object({ type: z.literal("system"), subtype: z.string(), state: text }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.optional(z.number()) }),
  }),
  z.object({
    type: z.literal("control_request"),
    request_id: z.string(),
    request: z.object({ subtype: z.string(), tool_name: text, input: z.optional(z.record(z.string(), z.unknown())) }),
  }),
  z.object({
    type: z.literal("result"),
    is_error: z.boolean(),
    result: text,
    errors: z.optional(z.array(z.string())),
    terminal_reason: text,
    user_message_uuid: text,
  }),
]);

export type Output = z.infer<typeof output>;

const STREAM_JSON = ["--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"];

/** `claude -p`, spoken to in stream-json: one object on each line, both ways. */
export class Headless {
  /** Settles after its last output, with what to tell the user if that was unasked. */
  readonly exited: Promise<RelayError>;
  private readonly child: Subprocess<"pipe", "pipe", "pipe">;
  private readonly deliveries = new Map<string, () => void>();

  constructor(
    { program, directory, scope }: LaunchOptions,
    session: string,
    args: string[],
    private readonly onOutput?: (output: Output) => void,
  ) {
    const choice = [findTranscript(session) ? "--resume" : "--session-id", session];
    this.child = spawnChild(scope, [program, ...STREAM_JSON, ...choice, ...args], {
      cwd: directory,
      env: { ...environmentFor(directory), CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1" },
      stdin: "pipe",
      stdout: "pipe",
      stderr: "pipe",
    });
    this.exited = this.read();
  }

  send(input: object): void {
    // A write fails only when the process has gone, which `exited` reports.
    void Promise.try(async () => {
      this.child.stdin.write(`${JSON.stringify(input)}\n`);
      await this.child.stdin.flush();
    }).catch(() => undefined);
  }

  /** `uuid` becomes the id of the prompt's row. */
  prompt(uuid: string, content: string, flags?: object): void {
    this.send({ type: "user", uuid, message: { role: "user", content }, ...flags });
  }

  async deliver(handoff: Handoff): Promise<void> {
    const uuid = crypto.randomUUID();
    const delivered = new Promise<void>((resolve) => this.deliveries.set(uuid, resolve));
    // Without `client_composed`, an `@file` in the quotation would be expanded.
    this.prompt(uuid, handoff.text, { shouldQuery: false, client_composed: true });
    const failure = await Promise.race([delivered, this.exited]);
    if (failure) throw failure;
  }

  /** The end of its input makes it save the session and exit. */
  async close(): Promise<void> {
    void Promise.try(() => this.child.stdin.end()).catch(() => undefined);
    const timer = setTimeout(() => this.child.kill(), GRACE_MS);
    await this.child.exited;
    clearTimeout(timer);
  }

  private async read(): Promise<RelayError> {
    const diagnostics = tailOf(this.child.stderr);
    let lastError: string | undefined;
    for await (const line of linesOf(this.child.stdout)) {
      const message = parseJson(line, output);
      if (message?.type === "result") lastError = message.errors?.join(" ");
      // A handoff gets a result of its own, which ends no turn.
      const delivered = message?.type === "result" && this.deliveries.get(message.user_message_uuid ?? "");
      if (delivered) delivered();
      else if (message) this.onOutput?.(message);
    }
    await this.child.exited;
    const words = (diagnostics() || lastError)?.replace(/\.$/, "");
    const problem = `${LABEL} ${describeExit(this.child)}${words ? `: ${words}` : ""}.`;
    return new RelayError(problem, "Run `claude` by itself, or `relay doctor`.");
  }
}
