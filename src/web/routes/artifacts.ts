import { lstatSync } from "node:fs";
import * as z from "zod/mini";
import { artifactOf, listArtifacts } from "../../adapter/artifacts.ts";
import { RelayError } from "../../system/errors.ts";
import { route } from "../http.ts";

export const artifactRoutes = {
  artifacts: route({}, listArtifacts),

  /** Its bytes, with no type: the page decides what is safe to show as what. */
  artifact: route({ id: z.string(), length: z.optional(z.int().check(z.positive())) }, ({ id, length }) => {
    const { path } = artifactOf(id);
    // A link could lead out of the folder.
    if (!lstatSync(path).isFile()) throw new RelayError(`The artifact ${id} is not a plain file.`, "Capture it again.");
    const file = Bun.file(path);
    const headers = { "Content-Type": "application/octet-stream" };
    return new Response(length ? file.slice(0, length) : file, { headers });
  }),
};
