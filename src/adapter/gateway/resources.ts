import { ResourceNotFoundError, type Server } from "@modelcontextprotocol/server";
import { RelayError } from "../../system/errors.ts";
import { type Artifact, artifactOf, listArtifacts, resourceOf } from "../artifacts.ts";

const LISTED = 100;
/** In base64, the most that fits the 10 MB to which the SDK's clients limit a message. */
const MAX_READ_BYTES = 7 * 2 ** 20;

/** Lets a client follow the links that captures return. */
export function serveArtifacts(server: Server): void {
  server.setRequestHandler("resources/list", () => ({ resources: listArtifacts().slice(0, LISTED).map(resourceOf) }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", async ({ params }) => {
    const { uri, mimeType, size, path } = resourceAt(params.uri);
    if (size > MAX_READ_BYTES) throw new RelayError(`${uri} is over ${MAX_READ_BYTES / 2 ** 20} MB.`, `Read ${path}.`);
    const file = Bun.file(path);
    const isText = /^text\/|json$/.test(mimeType);
    return {
      contents: [
        { uri, mimeType, ...(isText ? { text: await file.text() } : { blob: (await file.bytes()).toBase64() }) },
      ],
    };
  });
}

function resourceAt(uri: string): Artifact {
  try {
    return artifactOf(uri);
  } catch {
    throw new ResourceNotFoundError(uri);
  }
}
