// `npm run demo`: Relay over the real three TUIs in this terminal, inside a rig, so that no account is needed.
import { Rig } from "../test/rig/index.ts";

/** The harnesses choose their colours and keyboard protocol by these. */
const TERMINAL_VARIABLES = ["TERM", "TERMINFO", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLORTERM", "NO_COLOR"];

const INTRODUCTION = `This is Relay with the real Codex, OpenCode and Claude Code, a scripted model and a throwaway home.

  1. Send "Remember MARK-apple". The model echoes it.
  2. Press Ctrl+Q or F6 to go to the next harness.
  3. Send "RECALL". The model lists every MARK it was given, so you can see what was carried over.

RUN:\`ls\` makes the model run a command, and USAGELIMIT makes it hit a limit. Quit the harness to leave.
`;

if (!process.stdin.isTTY || !process.stdout.isTTY) {
  console.error("The demo shows the harnesses' own screens, so it needs a terminal.");
  process.exit(1);
}

const env: Record<string, string> = {};
for (const name of TERMINAL_VARIABLES) {
  const value = process.env[name];
  if (value) env[name] = value;
}

console.log(INTRODUCTION);
prompt("Press Enter to start.");
await using rig = await Rig.create({ env });
const relay = Bun.spawn(["relay", ...Bun.argv.slice(2)], {
  cwd: rig.project,
  env: rig.env,
  stdio: ["inherit", "inherit", "inherit"],
});
// Relay decides what a signal means. The rig is disposed of when it has left.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => relay.kill(signal));
process.exitCode = await relay.exited;
