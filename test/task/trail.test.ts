import { expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { stepOf } from "../../src/task/trail.ts";

const directory = mkdtempSync(join(tmpdir(), "trail-"));
mkdirSync(join(directory, "src"));
for (const name of ["src/a.ts", "my notes.md", "build.sh"]) writeFileSync(join(directory, name), "");

const redacted = (command: string) => stepOf({ kind: "command", command }, directory).text;

test.each([
  ["git commit -m 'fix it'", "git commit …"],
  ["npm test", "npm test"],
  ["npm SECRET", "npm …"],
  ["cat src/a.ts 'my notes.md' /etc/passwd missing.ts", "cat src/a.ts my notes.md …"],
  ["./build.sh --token SECRET", "./build.sh …"],
  ["TOKEN=SECRET /usr/bin/curl -H 'Authorization: SECRET' host", "curl …"],
  ["cd src && cargo test || echo SECRET | tee log", "cd src && cargo test || echo … | tee …"],
  ["git add src\ngit push", "git add src; git push"],
  ["/bin/bash -lc 'git status; cat src/a.ts'", "git status; cat src/a.ts"],
  [`bash -c "echo 'a; SECRET' && npm test"`, "echo … && npm test"],
  ["npm test 2>&1 | tail -5", "npm test … | tail …"],
  ["if true; then make test; fi", "true; make test"],
  ["cat > .env <<EOF\nSECRET\nEOF", "cat …"],
  ["echo 'unclosed\nSECRET", "echo …"],
  ["ls # one; SECRET", "ls"],
  ["keys=(\nSECRET\n)", "…"],
  ["cat SECRET/../src/a.ts", "cat …"],
  ["curl host \\\n SECRET", "curl …"],
  ['echo "$(cat x)" && npm test', "echo …"],
])("%j is kept as %j", (command, kept) => {
  expect(redacted(command)).toBe(kept);
});

test("no argument is kept, however it is quoted or nested", async () => {
  const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
  const noise = fc.string({ unit: fc.constantFrom(..." ;|&\n\"'`$()#<>\\a=") });
  const argument = fc.tuple(noise, noise).map(([before, after]) => quote(`${before}SECRET${after}`));
  const command = fc.array(argument, { minLength: 1 }).map((args) => `git ${args.join(" ")}`);
  await fc.assert(
    fc.property(command, (plain) => {
      expect(redacted(plain)).not.toContain("SECRET");
      expect(redacted(`sh -c ${quote(plain)}`)).not.toContain("SECRET");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a command of megabytes is reduced like any other", () => {
  expect(redacted(`echo "${"x".repeat(5e6)}" ${"y ".repeat(1e6)}`)).toBe("echo …");
});

test("a script that is too long to read to its closing quote is not taken for commands", () => {
  expect(redacted(`bash -lc "printf \\"a\nSECRET\n${"x".repeat(20_000)}\\""`)).toBe("…");
});

test("a changed file is named from the task's directory", () => {
  expect(stepOf({ kind: "file", path: join(directory, "src/a.ts") }, directory).text).toBe("src/a.ts");
  expect(stepOf({ kind: "file", path: "/elsewhere/b.ts" }, directory).text).toBe("/elsewhere/b.ts");
});
