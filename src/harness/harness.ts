import type { Pty } from "../terminal/pty.ts";
import type { HarnessEvent, SessionTurn } from "./events.ts";

/** A coding agent's own program, as the rest of Relay sees it. */
export interface Harness {
  /** Starts the real TUI in `options.pty`. Resolves once it is spawned; `startup` events tell the rest. */
  host(options: HostOptions): Promise<Tui>;
  /** Starts the harness without a TUI. */
  connect(options: EngineOptions): Promise<Engine>;
  /** The user's sessions, newest first: all of them, or those of one directory. No sub-agents. */
  sessions(directory?: string): Promise<SessionSummary[]>;
  /** The command that resumes a session without Relay. */
  resumeCommand(session: string): string[];
}

/**
 * A session that is gone, or open elsewhere, is reported as a `SessionUnavailable`: thrown, or in a `failed` event.
 */
export interface LaunchOptions {
  /** The path of the user's installed program. */
  program: string;
  directory: string;
  /** The session to resume. Without one, nothing is stored by the harness until the first prompt. */
  session?: string | undefined;
  /** Owns all that the launch starts. The caller disposes of it at any moment, in mid-start too. */
  scope: AsyncDisposableStack;
  listener: Listener;
}

export interface HostOptions extends LaunchOptions {
  pty: Pty;
  /** The user's own arguments for the harness. If they choose a session, that choice wins over `session`. */
  args: string[];
  /**
   * Set when restarting a harness that reported `gateless`. It then passes the gate once, delivering headlessly,
   * before it starts its TUI. While gateless it sends `session-opened` ahead of each `idle`, so that Relay imports.
   */
  gateless: boolean;
}

export interface EngineOptions extends LaunchOptions {
  model?: string | undefined;
  /** Asked about whatever the user's own permission settings do not already allow. */
  approve(request: string): Promise<boolean>;
}

export interface Listener {
  /** Never throws, and has stored what it needs by the time it returns. */
  emit(event: HarnessEvent): void;
  /**
   * Waits for the baton and delivers the handoff, if there is one. Every prompt passes here before the engine sees
   * it, steered and queued ones too. If this rejects, the prompt must not run, and the user is shown why.
   */
  gate(prompt: GatedPrompt): Promise<void>;
}

export interface GatedPrompt {
  session: string;
  /** Aborted when the user cancels the prompt while it waits. */
  signal?: AbortSignal | undefined;
  /** Called if the prompt has to wait, with a line to show meanwhile, such as "Waiting for Codex". */
  onWait?(line: string): void;
  /** Puts the handoff before the model, ahead of this prompt, with no model request. Never called in mid-turn. */
  deliver(handoff: Handoff): Promise<void>;
}

export interface Handoff {
  /** Letters and digits that identify this handoff. They stand in `text` too, on a line that no quotation shares. */
  tag: string;
  text: string;
}

/** A running harness, with or without a TUI. It may be called from the moment it reports a session. */
export interface Connection {
  /**
   * A session's live turns, newest first, read lazily: callers mostly stop after one. It reaches back through
   * compactions, and leaves out summaries, handoffs and undone turns. A read failure throws; damage that can be
   * skipped goes to `onDamage`.
   */
  turns(session: string, onDamage: (problem: string) => void): AsyncIterable<SessionTurn>;
  /** Whether the session's model would see this handoff. Asked after a crash, a rewind or a cancelled prompt. */
  holds(session: string, tag: string): Promise<boolean>;
  /** Sends a prompt to the current session, or a new one, through the gate. Resolves once it is sent. */
  submit(text: string): Promise<void>;
  /** Ends the running turn with no further model request. A turn that was retrying ends as `limited`. */
  interrupt(): Promise<void>;
}

/** Reading `turns` starts no turn and changes nothing, whether or not the session is open elsewhere. */
export type Engine = Connection;

export interface Tui extends Connection {
  /** Called when the TUI leaves the screen. */
  hide?(): void;
  /** Makes the TUI draw all of its screen again. Relay has already restored its terminal modes. */
  repaint(): void;
  /** Shows one line inside the TUI, out of the model's sight. Called only when `ready`, and never when gateless. */
  notice(text: string): void;
  /** The composer's text, where the harness can tell. Otherwise Relay goes by the keys typed. */
  draft?(): Promise<string | undefined>;
}

export interface SessionSummary {
  id: string;
  title: string;
  directory: string;
  updatedAt: number;
  presence: "open" | "closed" | "unknown";
}
