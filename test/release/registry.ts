import { readdirSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";

/** An npm registry on loopback that offers the packages in one folder. */
export async function serveRegistry(folder: string) {
  const files = readdirSync(folder).filter((file) => file.endsWith(".tgz"));
  const manifests = await Promise.all(files.map((file) => $`tar -xzOf ${folder}/${file} package/package.json`.json()));
  const downloads: string[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    routes: {
      "/-/:file": ({ params: { file } }) => {
        downloads.push(file);
        return new Response(Bun.file(join(folder, file)));
      },
      "/:name": ({ params: { name }, url }) => {
        const index = manifests.findIndex((manifest) => manifest.name === name);
        if (index < 0) return new Response(null, { status: 404 });
        const manifest = { ...manifests[index], dist: { tarball: new URL(`/-/${files[index]}`, url) } };
        const latest = manifest.version;
        return Response.json({ name, "dist-tags": { latest }, versions: { [latest]: manifest } });
      },
    },
  });
  return { url: server.url.href, downloads, [Symbol.asyncDispose]: () => server.stop(true) };
}
