import { RelayError } from "../../system/errors.ts";
import { LABEL } from "./home.ts";

/** With these there would be no TUI in this terminal, or it would work outside the task's directory. */
const REFUSED = ["-p", "--print", "--bg", "--background", "--cloud", "--environment", "--desktop", "--tmux"];
const WORKTREE = ["-w", "--worktree"];
const SESSION_WITH_VALUE = ["-r", "--resume", "--session-id", "--from-pr", "--teleport"];
const SESSION_SWITCHES = ["-c", "--continue", "--fork-session"];

/** The user's own arguments for Claude Code, as far as Relay has to understand them. */
export class UserArgs {
  /** Whatever follows `--` is a prompt. */
  private readonly flags: string[];

  constructor(readonly all: string[]) {
    this.flags = all.includes("--") ? all.slice(0, all.indexOf("--")) : all;
    const refused = REFUSED.find((flag) => this.has(flag));
    if (refused) {
      const problem = `With ${refused}, ${LABEL} shows no conversation that Relay could host.`;
      throw new RelayError(problem, "Leave it out, or run `claude` by itself.");
    }
    if (this.has(...WORKTREE)) {
      const problem = `With --worktree, ${LABEL} would work outside the task's directory.`;
      throw new RelayError(problem, "Make the worktree with `git worktree add`, and run relay there.");
    }
  }

  get choosesSession(): boolean {
    return this.has("-c", "--continue", ...SESSION_WITH_VALUE);
  }

  /** The session that is resumed itself, if it is named by its id. */
  get resumed(): string | undefined {
    const value = this.has("--fork-session") ? undefined : this.valueOf("-r", "--resume");
    return value && /^[\da-f]{8}-[\da-f-]{27}$/.test(value) ? value : undefined;
  }

  has(...names: string[]): boolean {
    return this.flags.some((arg) => names.includes(nameOf(arg)));
  }

  /** Of a repeated option, the last counts. */
  valueOf(...names: string[]): string | undefined {
    const index = this.flags.findLastIndex((arg) => names.includes(nameOf(arg)));
    const arg = this.flags[index];
    if (arg === undefined) return undefined;
    return arg.includes("=") ? arg.slice(arg.indexOf("=") + 1) : this.flags[index + 1];
  }

  withoutSession(): string[] {
    return this.all.filter((arg, index) => {
      if (index >= this.flags.length) return true;
      if (!arg.startsWith("-")) return !SESSION_WITH_VALUE.includes(this.all[index - 1] ?? "");
      return ![...SESSION_WITH_VALUE, ...SESSION_SWITCHES].includes(nameOf(arg));
    });
  }
}

function nameOf(arg: string): string {
  return arg.replace(/=.*/s, "");
}
