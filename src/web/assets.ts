import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "tailwindcss";

const ui = join(import.meta.dir, "ui");
const read = (path: string): string => readFileSync(path, "utf8");

/** The page's files, by path. scripts/build.ts replaces this module with its value. */
const assets: Record<string, { type: string; gzipped: string }> = {
  "/": packed("text/html", read(join(ui, "index.html"))),
  "/icon.svg": packed("image/svg+xml", read(join(ui, "icon.svg"))),
  "/page.js": packed("text/javascript", await script()),
  "/page.css": packed("text/css", await styles()),
};
export default assets;

async function script(): Promise<string> {
  const { outputs } = await Bun.build({
    entrypoints: [join(ui, "main.tsx")],
    minify: true,
    define: { "process.env.NODE_ENV": '"production"' },
    jsx: { runtime: "automatic", development: false },
  });
  return new Blob(outputs).text();
}

/** Tailwind keeps the words that name a utility and ignores the rest, so its native scanner is not needed. */
async function styles(): Promise<string> {
  const tailwind = await compile(read(join(ui, "page.css")), {
    async loadStylesheet(id) {
      const path = Bun.resolveSync(id, ui);
      return { path, base: ui, content: read(path) };
    },
  });
  const sources = [...new Bun.Glob("**/*.{tsx,html}").scanSync({ cwd: ui, absolute: true })];
  return tailwind.build(sources.flatMap((path) => read(path).split(/[\s"`]+/)));
}

function packed(type: string, text: string) {
  return { type: `${type};charset=utf-8`, gzipped: Bun.gzipSync(text).toBase64() };
}
