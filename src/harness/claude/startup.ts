import type { Pty } from "../../terminal/pty.ts";
import { visibleText } from "../../terminal/sequences.ts";
import type { StartupPhase } from "../events.ts";
import type { Status } from "./activity.ts";

/** The composer is announced some 20 ms after it is drawn. A screen that stays unannounced for this long is a dialog. */
const UNTITLED_WAIT_MS = 100;
/** The composer sets the window's title first, and of the dialogs only the session picker does. */
const TITLED_WAIT_MS = 1500;

/** Tells what a starting Claude Code shows. It reports a status once its composer is up, and none in earlier dialogs. */
export class Startup {
  private phase: StartupPhase | undefined;
  private status: Status | undefined;
  private isGateSettled = false;
  private hasTitle = false;
  private timer: Timer | undefined;
  private readonly stopWatching: () => void;

  constructor(
    pty: Pty,
    scope: AsyncDisposableStack,
    private readonly onPhase: (phase: StartupPhase) => void,
  ) {
    scope.defer(() => clearTimeout(this.timer));
    this.stopWatching = pty.onOutput((output) => {
      this.hasTitle ||= output.includes("\x1b]0;");
      if (this.timer || !pty.modes.isInteractive || !visibleText(output).trim()) return;
      this.timer = setTimeout(() => this.enter("dialog"), this.hasTitle ? TITLED_WAIT_MS : UNTITLED_WAIT_MS);
    });
  }

  follow(status: Status): void {
    this.status = status;
    this.stopWatching();
    clearTimeout(this.timer);
    this.advance();
  }

  /** The gate stands, or it is known that there will be none. */
  settleGate(): void {
    this.isGateSettled = true;
    this.advance();
  }

  private advance(): void {
    if (!this.status) return;
    // Some offers come up over the composer.
    if (this.status.status === "waiting") this.enter("dialog");
    else this.enter(this.isGateSettled ? "ready" : "composer");
  }

  private enter(phase: StartupPhase): void {
    if (phase === this.phase || this.phase === "ready") return;
    this.phase = phase;
    this.onPhase(phase);
  }
}
