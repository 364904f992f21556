import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Socket } from "bun";
import { within } from "../../system/abort.ts";
import type { Pty } from "../../terminal/pty.ts";
import { CSI } from "../../terminal/sequences.ts";
import type { HostOptions } from "../harness.ts";
import { launchFolder } from "./folder.ts";
import { type Inspection, type Order, type Report, report } from "./plugin/messages.ts";
import source from "./plugin/plugin.ts" with { type: "text" };
import { tuiConfigWith } from "./tui-config.ts";

/** How long after the TUI has connected to the server its plugin may take, before typing is let through without it. */
const PLUGIN_PATIENCE_MS = 20_000;
const INSPECTION_PATIENCE_MS = 2000;
/** OpenCode ignores a change of size that is undone sooner. */
const RESIZE_HOLD_MS = 150;

/** Installs Relay's plugin for one TUI, and talks to it over a socket in the run's private folder. */
export class PluginLink {
  /** The value for `OPENCODE_TUI_CONFIG`. */
  readonly config: string;
  private readonly pty: Pty;
  private socket: Socket | undefined;
  private unsent = Buffer.alloc(0);
  private readonly decoder = new TextDecoder();
  private partial = "";
  private readonly inspections: ((inspection: Inspection | undefined) => void)[] = [];
  private readonly questions = new Map<string, (isYes: boolean) => void>();
  private overdue: Timer | undefined;

  constructor(
    { scope, directory, pty }: HostOptions,
    private readonly onReport: (report: Report) => void,
  ) {
    this.pty = pty;
    const folder = launchFolder(scope);
    const plugin = join(folder, "relay.ts");
    const socket = join(folder, "s");
    this.config = join(folder, "tui.json");
    writeFileSync(plugin, String(source), { mode: 0o600 });
    const options = { socket, userConfig: process.env.OPENCODE_TUI_CONFIG };
    writeFileSync(this.config, tuiConfigWith([Bun.pathToFileURL(plugin).href, options], directory), { mode: 0o600 });

    const listener = Bun.listen({
      unix: socket,
      socket: { open: (opened) => this.accept(opened), drain: () => this.flush(), data: (_, data) => this.read(data) },
    });
    scope.defer(() => {
      clearTimeout(this.overdue);
      listener.stop(true);
    });
  }

  /** Orders wait for a plugin that has not connected yet. */
  send(order: Order): void {
    this.unsent = Buffer.concat([this.unsent, Buffer.from(`${JSON.stringify(order)}\n`)]);
    this.flush();
  }

  /** The TUI is about to load its plugins. */
  expect(): void {
    if (this.socket) return;
    this.overdue ??= setTimeout(() => this.onReport({ type: "phase", phase: "dialog" }), PLUGIN_PATIENCE_MS);
  }

  repaint(): void {
    this.pty.transform = (output) => output;
    if (this.socket) this.send({ type: "repaint" });
    else this.repaintByResizing();
  }

  async inspect(): Promise<Inspection | undefined> {
    if (!this.socket) return undefined;
    const { promise, resolve } = Promise.withResolvers<Inspection | undefined>();
    this.inspections.push(resolve);
    this.send({ type: "inspect" });
    return within(INSPECTION_PATIENCE_MS, promise);
  }

  /** Opens a dialog in the TUI. */
  async confirm(question: string, signal: AbortSignal): Promise<boolean> {
    if (!this.socket) return false;
    // Only the TUI learns the id, so no command of the agent's can answer in its place.
    const id = crypto.randomUUID();
    const { promise, resolve } = Promise.withResolvers<boolean>();
    this.questions.set(id, resolve);
    signal.addEventListener("abort", () => {
      this.send({ type: "withdraw", id });
      resolve(false);
    });
    this.send({ type: "confirm", id, question });
    return promise.finally(() => this.questions.delete(id));
  }

  private repaintByResizing(): void {
    this.pty.setShrunk(true);
    setTimeout(() => this.pty.setShrunk(false), RESIZE_HOLD_MS).unref();
  }

  private accept(socket: Socket): void {
    if (this.socket) return void socket.terminate();
    clearTimeout(this.overdue);
    this.socket = socket;
    this.flush();
  }

  private flush(): void {
    const written = this.socket?.write(this.unsent) ?? 0;
    if (written > 0) this.unsent = this.unsent.subarray(written);
  }

  private read(data: Buffer): void {
    const lines = (this.partial + this.decoder.decode(data, { stream: true })).split("\n");
    this.partial = lines.pop() ?? "";
    for (const line of lines) this.receive(report.safeParse(JSON.parse(line)).data);
  }

  private receive(message: Report | undefined): void {
    if (message?.type === "inspection") this.inspections.shift()?.(message);
    else if (message?.type === "answer") this.questions.get(message.id)?.(message.isYes);
    else if (message?.type === "cannot-repaint") {
      // A resize makes OpenCode ask for the size in pixels, and an editor would take the answer for typing.
      this.pty.transform = (output) => output.replaceAll(`${CSI}14t`, "");
      this.repaintByResizing();
    } else if (message) this.onReport(message);
  }
}
