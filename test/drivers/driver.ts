import type { Rig, Terminal } from "../rig/index.ts";

/** How a person works one harness's TUI. The journeys are written once, against this. */
export interface Driver {
  name: string;
  label: string;
  /** True while this harness, and no other, is on screen with its composer showing, in a new or resumed session. */
  isShown(screen: string): boolean;
  /** Arguments for `relay <name> -- …` that make it draw inline, if it can. */
  inline?: { args?: string[]; env?: Record<string, string> };
  /** Sets the rig up so that shell commands run, and may write to the project, without asking. */
  allowCommands(rig: Rig): void;
  /** Sets the rig up so that `askingPrompt` opens an approval dialog. */
  requireApproval(rig: Rig): void;
  /** A prompt that makes the model run `command`, needing approval. */
  askingPrompt(command: string): string;
  /** Waits for the approval dialog and accepts it. */
  approve(terminal: Terminal): Promise<void>;
  /** Interrupts the running turn, or cancels the prompt that waits, and leaves the composer empty. */
  interrupt(terminal: Terminal): Promise<void>;
  /** `/new` or `/clear`. Resolves when the empty session shows. */
  newSession(terminal: Terminal): Promise<void>;
  /** Opens another session from inside the TUI: by its id where it can, else by words of its first prompt. */
  resume(terminal: Terminal, session: { id: string; prompt: string }): Promise<void>;
  /** Takes back the last turn, and leaves the composer empty. */
  rewind(terminal: Terminal): Promise<void>;
  compact(terminal: Terminal): Promise<void>;
  /** Leaves the TUI as its user would. */
  quit(terminal: Terminal): Promise<void>;
  /** Runs one turn without Relay, in a new session that the TUI's picker lists or in `session`. Gives its id. */
  runOutside(rig: Rig, prompt: string, options?: { session?: string; cwd?: string }): Promise<string>;
  /** Deletes a session as the harness, or its user, would. */
  deleteSession(rig: Rig, id: string): Promise<void>;
  /** Tells this harness's processes apart by their command lines. Claude Code has no back end. */
  processes: { tui: RegExp; backEnd?: RegExp };
}
