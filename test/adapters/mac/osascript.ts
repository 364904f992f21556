// The stand-in `osascript`. It takes its command line as osascript(1) says, and has the test's Mac run the script.
import type { Outcome, Script } from "./mac.ts";

const words = Bun.argv.slice(2);
const statements: string[] = [];
let language = "AppleScript";
while (/^-./.test(words[0] ?? "")) {
  const option = words.shift();
  if (option === "--") break;
  if (option === "-l") language = words.shift() ?? "";
  else if (option === "-e") statements.push(words.shift() ?? "");
  else fail(`osascript: illegal option -- ${option?.[1]}`);
}
if (!["AppleScript", "JavaScript"].includes(language)) fail(`osascript: no such component "${language}".`);

const file = statements.length > 0 ? undefined : (words.shift() ?? "-");
const source = file === undefined ? statements.join("\n") : await (file === "-" ? Bun.stdin : Bun.file(file)).text();
const body = JSON.stringify({ language, source, args: words } satisfies Script);
const outcome: Outcome = await (await fetch(String(process.env.MAC_URL), { method: "POST", body })).json();
if ("result" in outcome) await Bun.write(Bun.stdout, outcome.result && `${outcome.result}\n`);
else fail(`0:${source.length}: execution error: ${outcome.message} (${outcome.number})`);

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}
