// Usage: scripts/bun.sh scripts/build.ts OUTFILE
// Compiles Relay into one executable: the Bun runtime, and the source as bytecode.
import { mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import shippedFiles from "../src/adapter/shipped-files.ts";
import assets from "../src/web/assets.ts";

const [target] = Bun.argv.slice(2);
if (!target) throw new Error("Name the executable to write.");
const outfile = resolve(target);

// Bun keeps its working files in the current folder, and the rename replaces a running Relay in one step.
mkdirSync(dirname(outfile), { recursive: true });
const scratch = mkdtempSync(join(dirname(outfile), ".build-"));
process.chdir(scratch);
try {
  const { success, logs } = await Bun.build({
    entrypoints: [join(import.meta.dir, "../src/cli/main.ts")],
    compile: {
      outfile: join(scratch, "relay"),
      // Relay runs in other people's repositories, whose bunfig.toml could preload code and whose .env is theirs.
      autoloadBunfig: false,
      autoloadDotenv: false,
      // Without package.json files, the dependencies of adapters would not resolve.
      autoloadPackageJson: true,
      // Relay mostly passes bytes on. Only loops that are really hot should pay the JIT compilers' 7 MB.
      jitPolicy: 200,
    },
    // The shipped adapters travel as text, which is written out when one is enabled. The page travels built.
    files: {
      [join(import.meta.dir, "../src/adapter/shipped-files.ts")]: `export default ${JSON.stringify(shippedFiles)}`,
      [join(import.meta.dir, "../src/web/assets.ts")]: `export default ${JSON.stringify(assets)}`,
    },
    format: "esm",
    bytecode: true,
    // A command pays only for the modules that it imports.
    splitting: true,
    minify: { whitespace: true, syntax: true },
    sourcemap: "linked",
    throw: false,
  });
  for (const log of logs) console.error(log);
  if (success) renameSync(join(scratch, "relay"), outfile);
  else process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
