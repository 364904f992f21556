import type { HarnessEntry } from "../harness/registry.ts";
import { describeExit } from "../system/child.ts";
import { RelayError } from "../system/errors.ts";
import { shorten } from "../system/text.ts";
import type { Exit, Pty } from "../terminal/pty.ts";
import { type Bytes, visibleText } from "../terminal/sequences.ts";

const KEPT_BYTES = 2000;
const QUOTED_LENGTH = 400;

/** Keeps the end of what a harness prints outside its TUI, which is the only account of why it failed. */
export class LastWords {
  hasPrinted = false;
  private output: Bytes = "";

  constructor(
    private readonly entry: HarnessEntry,
    pty: Pty,
  ) {
    pty.onOutput((output) => {
      this.hasPrinted ||= visibleText(output).trim() !== "";
      this.output = pty.modes.isInteractive ? "" : (this.output + output).slice(-KEPT_BYTES);
    });
  }

  explain(exit: Exit, hadStarted: boolean): RelayError {
    const { name, label } = this.entry;
    // Some programs move the cursor in place of printing a space.
    const words = shorten(visibleText(this.output.replace(/\x1b\[\d*[CG]/g, " ")), QUOTED_LENGTH).replace(/\.$/, "");
    const cause = words ? `${describeExit(exit)}: ${words}` : describeExit(exit);
    return hadStarted
      ? new RelayError(`${label} ${cause}.`, "Its finished turns are saved, and it resumes when you return to it.")
      : new RelayError(`${label} did not start: it ${cause}.`, `Run \`${name}\` by itself, or \`relay doctor\`.`);
  }
}
