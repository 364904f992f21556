import { readFileSync } from "node:fs";
import { join } from "node:path";

const folder = join(import.meta.dir, "../../adapters");

/** The text of the shipped adapters, by path. scripts/build.ts replaces this module with its value. */
export default Object.fromEntries(
  [...new Bun.Glob("*/**/*.{ts,js,mjs,json}").scanSync(folder)].map((path) => [
    path,
    readFileSync(join(folder, path), "utf8"),
  ]),
);
