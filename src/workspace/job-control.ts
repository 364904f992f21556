import { RELEASES_TERMINAL } from "../terminal/modes.ts";
import type { Pty } from "../terminal/pty.ts";

const REACTION_MS = 1000;
/** Between letting go of the terminal and listening for SIGCONT, a TUI still has a little to do. */
const QUIET_MS = 50;

/**
 * Ctrl+Z reaches the TUI like any key, and may mean undo there. A TUI that takes it to mean suspend lets go of the
 * terminal and signals itself, in vain: its PTY has no shell. So Relay stops in its place.
 */
export function watchForSuspend(pty: Pty, suspend: () => void): void {
  const stopWatching = pty.onOutput(async (output) => {
    if (!output.includes(RELEASES_TERMINAL)) return;
    stopWatching();
    await Bun.sleep(QUIET_MS);
    suspend();
    pty.signal("SIGCONT");
  });
  setTimeout(stopWatching, REACTION_MS);
}
