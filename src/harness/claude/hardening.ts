import type { EngineOptions, Hardening } from "../harness.ts";
import { Refusal } from "../refusal.ts";
import { confine, WRITING_TOOLS } from "./confine.ts";
import type { Terms } from "./conversation.ts";
import { LABEL } from "./home.ts";
import { originalsOf, restore } from "./originals.ts";
import { managedSettings } from "./settings.ts";

const READING_TOOLS = ["Read", "Glob", "Grep"];

/** Safe mode keeps the user's sign-in, which `--restricted` would not. */
const FLAGS = [
  ...["--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-chrome"],
  // Otherwise a resumed session is still offered the tools that it began with.
  ...["--system-prompt-snapshot", "off"],
];

const ENVIRONMENT = {
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  // Resuming would bring back the session's scheduled prompts.
  CLAUDE_CODE_DISABLE_CRON: "1",
  CLAUDE_CODE_RESUME_INTERRUPTED_TURN: "0",
};

/** The terms of a hardened turn. What it changes in the session is put back once Claude Code has exited. */
export function harden(options: EngineOptions, hardening: Hardening, session: string, model?: string): Terms {
  const { mayWrite, isFork, keepOriginals } = hardening;
  assertPolicyAllows(mayWrite);
  const copy = isFork ? crypto.randomUUID() : undefined;
  const originals = copy || model ? originalsOf(session, copy) : undefined;
  if (originals) {
    keepOriginals(originals);
    options.scope.defer(() => {
      restore(session, originals);
      keepOriginals(undefined);
    });
  }

  // A rule to ask beats every saved rule to allow, so each write comes to Relay.
  const permissions = { ask: WRITING_TOOLS };
  const settings = { disableAllHooks: true, crossSessionInbound: "refuse", permissions };
  const args = [
    ...FLAGS,
    ...["--tools", [...READING_TOOLS, ...(mayWrite ? WRITING_TOOLS : [])].join()],
    ...["--permission-mode", mayWrite ? "manual" : "dontAsk"],
    ...["--settings", JSON.stringify({ ...settings, env: ENVIRONMENT })],
    ...(copy ? ["--fork-session", "--session-id", copy, "--no-session-persistence"] : []),
  ];
  return { args, env: ENVIRONMENT, copy, answer: (request) => confine(request, options.directory) };
}

/** No option overrides a policy. */
function assertPolicyAllows(mayWrite: boolean): void {
  const policies = managedSettings();
  const hasHooks = policies.some(({ hooks = {} }) => Object.keys(hooks).length > 0);
  const ignoresRules = mayWrite && policies.some((policy) => policy.allowManagedPermissionRulesOnly);
  if (!hasHooks && !ignoresRules) return;
  const cause = hasHooks ? "runs hooks" : "overrides Relay's permission rules";
  throw new Refusal(
    "unsafe",
    `${LABEL} cannot be hardened, since your organization's policy ${cause}.`,
    "Use another harness, or an open session.",
  );
}
