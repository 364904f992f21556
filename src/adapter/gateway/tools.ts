import type { Tool } from "@modelcontextprotocol/server";
import { isReadOnly } from "../manifest.ts";
import type { AdapterRecord } from "../records.ts";

/** An adapter's tools as clients see them. The words and labels are the manifest's, which a person has reviewed. */
export function toolsOf({ manifest, schemas }: AdapterRecord): Tool[] {
  return manifest.tools.map((tool) => {
    // The dialect is MCP's default, and every word of this list costs the model's context.
    const { $schema: _, ...inputSchema } = schemas[tool.name] ?? { type: "object" as const };
    return {
      name: `${manifest.name}_${tool.name}`,
      description: tool.description,
      inputSchema,
      annotations: isReadOnly(tool)
        ? { readOnlyHint: true }
        : { destructiveHint: tool.destructive || tool.irreversible },
    };
  });
}

/** An adapter's name has no underscore. */
export function splitToolName(name: string): [adapter: string, tool: string] {
  const [adapter = "", ...rest] = name.split("_");
  return [adapter, rest.join("_")];
}
