import { parseLaunch } from "./launch.ts";

export async function run(argv: string[]): Promise<never> {
  try {
    await dispatch(argv);
  } catch (error) {
    const [{ explain }, { note }] = await Promise.all([import("../task/store.ts"), import("./output.ts")]);
    note(`relay: ${explain(error)}`);
    process.exitCode = 1;
  }
  process.exit();
}

async function dispatch(argv: string[]): Promise<void> {
  if (argv[0] === "__sweep") return (await import("../task/aftermath.ts")).clearUp();
  const launch = parseLaunch(argv);
  if (launch) return (await import("./open.ts")).open(launch);
  return (await import("./parser.ts")).runCommand(argv);
}
