import * as z from "zod/mini";
import { artifactOf, listArtifacts } from "../../adapter/artifacts.ts";
import { route } from "../http.ts";

export const artifactRoutes = {
  artifacts: route({}, listArtifacts),

  /** Its bytes, with no type: the page decides what is safe to show as what. */
  artifact: route({ id: z.string(), length: z.optional(z.int().check(z.positive())) }, ({ id, length }) => {
    const file = Bun.file(artifactOf(id).path);
    const headers = { "Content-Type": "application/octet-stream" };
    return new Response(length ? file.slice(0, length) : file, { headers });
  }),
};
