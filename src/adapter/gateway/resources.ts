import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError, type Server } from "@modelcontextprotocol/server";
import { RelayError } from "../../system/errors.ts";
import { type Artifact, artifactOf, listArtifacts, resourceOf } from "../artifacts.ts";

const PAGE = 100;
/** In base64, the most that fits the 10 MB to which the SDK's clients limit a message. */
const MAX_READ_BYTES = 7 * 2 ** 20;

/** Lets a client follow the links that captures return. */
export function serveArtifacts(server: Server): void {
  server.setRequestHandler("resources/list", ({ params }) => pageFrom(params?.cursor));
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

/** A cursor is the id of its page's first artifact, so newer ones do not shift it. */
function pageFrom(cursor: string | undefined) {
  const artifacts = listArtifacts();
  const start = cursor === undefined ? 0 : artifacts.findIndex(({ id }) => id === cursor);
  if (start < 0) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "That cursor is not valid.");
  return { resources: artifacts.slice(start, start + PAGE).map(resourceOf), nextCursor: artifacts[start + PAGE]?.id };
}

function resourceAt(uri: string): Artifact {
  try {
    return artifactOf(uri);
  } catch {
    throw new ResourceNotFoundError(uri);
  }
}
