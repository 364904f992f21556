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
  ["cat <\\\n<EOF\nSECRET\nEOF", "cat …"],
  ["echo 'unclosed\nSECRET", "echo …"],
  ["ls # one; SECRET", "ls"],
  ["keys=(\nSECRET\n)", "…"],
  ["cat SECRET/../src/a.ts", "cat …"],
  ["curl host \\\n SECRET", "curl …"],
  ['echo "$(cat x)" && npm test', "echo …"],
  ["echo '$(cat x)' $HOME && (cd src) && npm test", "echo … && cd src && npm test"],
  ["(KEY=abc/SECRET make test)", "make test"],
  ["https://host/SECRET", "…"],
])("%j is kept as %j", (command, kept) => {
  expect(redacted(command)).toBe(kept);
});

const single = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
const double = (text: string) => `"${text.replace(/[$`"\\]/g, "\\$&")}"`;
const noise = fc.string({ unit: fc.constantFrom(..." ;|&\n\"'`$(){}#<>\\a=/"), maxLength: 4 });
/** Text that would be read as a command, if it were not data. */
const data = fc
  .tuple(noise, fc.constantFrom("SECRET", "; SECRET ;", "\nSECRET\n", "a/SECRET"), noise)
  .map((parts) => parts.join(""));
const piece = fc.oneof(
  data.map(single),
  data.map(double),
  data.map((text) => text.replace(/[^\w\n]/g, "\\$&").replaceAll("\n", "\\\n")),
  data.map((text) => `$'${text.replace(/['\\]/g, "\\$&")}'`),
  data.map((text) => `"$(echo ${double(text)})"`),
  data.map((text) => `"\${x:-${double(text)}}"`),
  fc.constantFrom("a/SECRET", "a\u00a0SECRET", "$x", "\\\\", "@(a|SECRET|b)", "$((1 && SECRET ))", "$[1 && SECRET ]"),
  fc.constantFrom("\x24{x:-a; SECRET }"),
);
const word = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""));
/** Scripts in which SECRET is never the name of a program. */
const { script } = fc.letrec<{ script: string; command: string }>((tie) => ({
  script: fc
    .array(fc.tuple(tie("command"), fc.constantFrom("\n", " && \\\n", " | ", ";", " # it's \\\n")), { maxLength: 3 })
    .map((commands) => `${commands.flat().join("")}true`),
  command: fc.oneof(
    { maxDepth: 3 },
    fc
      .tuple(fc.constantFrom("git ", "KEY=", "keys[0]=", "ls >| ", "cat <<< ", "ls 2>&1 ", "export KEY="), word)
      .map((parts) => parts.join("")),
    data.map((text) => `cat <<'END'\n${text}\nEND\ntrue`),
    fc.constantFrom("case x in\nSECRET | a) ;; esac", "[[ a && SECRET ]]", "((a && SECRET ))", "keys=(\nSECRET\n)"),
    tie("script").map((inner) => `(${inner.replace(/^\(/, " (")})`),
    tie("script").map((inner) => `if ${inner}; then true; fi`),
    tie("script").map((inner) => `bash -lc ${single(inner)}`),
    tie("script").map((inner) => `sh -c ${double(inner)}`),
    word.map((inner) => `sh -c "echo $(echo ${inner})"`),
  ),
}));

test("no data is kept, however it is quoted or nested, and wherever the command is cut off", async () => {
  const property = fc.property(script, fc.nat(), (whole, cut) => {
    expect(redacted(whole)).not.toContain("SECRET");
    expect(redacted(whole.slice(0, cut % whole.length))).not.toContain("SECRET");
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 1000) });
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
