import type { Subprocess } from "bun";
import * as z from "zod/mini";
import { describeExit, spawnChild, tailOf } from "../../system/child.ts";
import { RelayError } from "../../system/errors.ts";
import { linesOf } from "../../system/lines.ts";
import type { LaunchOptions } from "../harness.ts";
import type { Program } from "./install.ts";
import { type Id, parseMessage } from "./protocol.ts";

/** Codex writes these fields first, so a message of any size can be routed without parsing it. */
const RESULT = /^\{"id":(\d+),"result":/;
const NOTIFICATION = /^\{"method":"([^"\\]+)"/;

/** At the end of its input the server saves its sessions, unlocks them and exits, in about 10 ms. */
const SHUTDOWN_MS = 500;

/** Codex's back end, `codex app-server`, on pipes: nothing else can reach it, and it cannot outlive Relay. */
export class AppServer {
  /** Gets all that is not a reply: notifications, the server's own requests, and whatever else it may write. */
  onMessage = (_line: string, _method: string | undefined): void => {};
  private readonly child: Subprocess<"pipe", "pipe", "pipe">;
  private readonly pending = new Map<Id, (reply: Reply) => void>();
  private lastId = 0;
  private failure: RelayError | undefined;

  constructor({ scope, directory, listener }: LaunchOptions, { path, env }: Program, args: string[] = []) {
    this.child = spawnChild(scope, [path, "app-server", ...args], {
      cwd: directory,
      env,
      stdio: ["pipe", "pipe", "pipe"],
    });
    scope.defer(() => this.shutDown());
    void this.read().then((error) => {
      if (!scope.disposed) listener.emit({ type: "failed", error });
      this.failure = error;
      for (const id of this.pending.keys()) this.settle(id, failedReply(id, error.message));
    });
  }

  /** Asks for Relay's own sake. A refusal is thrown as a `Refusal`. */
  async request<T>(method: string, params: object, result: z.ZodMiniType<T>): Promise<T> {
    const reply = await new Promise<Reply>((resolve) => this.call({ method, params }, resolve));
    if (this.failure) throw this.failure;
    if (reply.error !== undefined) throw new Refusal(method, reply.error);
    const answer = reply.read(result);
    if (answer !== undefined) return answer;
    throw new RelayError(`Relay does not understand Codex's answer to ${method}.`, "Run `relay doctor`.");
  }

  /** Sends a request under an id of Relay's. `onReply` is called before any later message is handled. */
  call(request: object, onReply: (reply: Reply) => void): void {
    const id = ++this.lastId;
    this.pending.set(id, onReply);
    if (this.failure) this.settle(id, failedReply(id, this.failure.message));
    else this.write(JSON.stringify({ ...request, id }));
  }

  write(line: string): void {
    // A write fails only when the server has died, which `read` reports.
    this.flush(line).catch(() => {});
  }

  private async flush(line: string): Promise<void> {
    await Promise.all([this.child.stdin.write(`${line}\n`), this.child.stdin.flush()]);
  }

  /** Resolves when the server has gone, with the reason. */
  private async read(): Promise<RelayError> {
    const diagnostics = tailOf(this.child.stderr);
    for await (const line of linesOf(this.child.stdout)) this.route(line);
    await this.child.exited;
    // Its log lines begin with a time. What made it exit comes after them.
    const cause = diagnostics()
      .replace(/^[\s\S]*\d{4}-\d\d-\d\dT.*/, "")
      .trim();
    return new RelayError(
      `Codex's back end ${describeExit(this.child)}${cause ? `: ${cause.replace(/\.$/, "")}` : ""}.`,
      "Try again; if it keeps happening, run `codex doctor`.",
    );
  }

  private route(line: string): void {
    const [, result] = RESULT.exec(line) ?? [];
    const [, notified] = NOTIFICATION.exec(line) ?? [];
    const message = result || notified ? undefined : parseMessage(line);
    if (result) this.settle(Number(result), new Reply(line));
    else if (message?.id !== undefined && !message.method)
      this.settle(message.id, new Reply(line, message.error?.message));
    else this.onMessage(line, notified ?? message?.method);
  }

  private settle(id: Id, reply: Reply): void {
    const onReply = this.pending.get(id);
    this.pending.delete(id);
    onReply?.(reply);
  }

  private async shutDown(): Promise<void> {
    const late = Promise.withResolvers<void>();
    const timer = setTimeout(late.resolve, SHUTDOWN_MS);
    await Promise.race([Promise.allSettled([this.child.stdin.end(), this.child.exited]), late.promise]);
    clearTimeout(timer);
  }
}

/** The answer to a request, parsed only if someone reads it. */
export class Reply {
  constructor(
    private readonly line: string,
    readonly error?: string,
  ) {}

  read<T>(result: z.ZodMiniType<T>): T | undefined {
    return z.safeParse(result, parseMessage(this.line)?.result).data;
  }

  /** The same answer, to the request with this id. */
  addressedTo(id: Id): string {
    const head = RESULT.exec(this.line)?.[0];
    if (head) return `{"id":${JSON.stringify(id)},"result":${this.line.slice(head.length)}`;
    return JSON.stringify({ ...parseMessage(this.line), id });
  }
}

export class Refusal extends RelayError {
  constructor(
    method: string,
    readonly reason: string,
  ) {
    super(`Codex refused ${method}: ${reason.replace(/\.$/, "")}.`, "If that is unexpected, run `codex doctor`.");
  }
}

function failedReply(id: Id, message: string): Reply {
  return new Reply(JSON.stringify({ id, error: { code: -32603, message } }), message);
}
