import type { CallToolResult } from "@modelcontextprotocol/server";
import { messageOf } from "../../system/errors.ts";

export const MAY_HAVE_ACTED = "It may have acted all the same, so look before you call it again.";

/** A failure as a tool error, which the model can read and act on. */
export function failure(error: unknown): CallToolResult {
  return { isError: true, content: [{ type: "text", text: messageOf(error) }] };
}

export function textOf({ content }: CallToolResult): string {
  return content
    .map((part) => (part.type === "text" ? part.text : part.type === "resource_link" ? part.uri : `[${part.type}]`))
    .join("\n");
}
