import { harnessNames } from "../harness/registry.ts";
import { explain } from "../task/store.ts";

export async function run(argv: string[]): Promise<void> {
  const [command = "", ...rest] = argv;
  try {
    if (command === "__sweep") await (await import("../system/sweep.ts")).sweep();
    else if (command === "history") (await import("./commands/history.ts")).run({});
    else if (command === "handoff") (await import("./commands/handoff.ts")).run(rest[1] ? { to: rest[1] } : {});
    else {
      const { open } = await import("./open.ts");
      const harness = harnessNames.includes(command) ? command : undefined;
      const words = harness ? rest : argv;
      const dashes = harness ? words.indexOf("--") : -1;
      const directory = (dashes < 0 ? words : words.slice(0, dashes)).find((word) => word !== "--") ?? ".";
      await open({ harness, directory, args: dashes < 0 ? [] : words.slice(dashes + 1) });
    }
  } catch (error) {
    console.error(`relay: ${explain(error)}`);
    process.exit(1);
  }
  process.exit();
}
