import * as z from "zod/mini";
import { type Model, parseModel } from "./protocol.ts";
import { read, type Server } from "./server.ts";

const config = z.object({ model: z.optional(z.string()) });
const providers = z.object({ default: z.record(z.string(), z.string()) });

/** The configured model, or else the first provider's own choice. */
export async function defaultModel(server: Server): Promise<Model | undefined> {
  const { model } = await read(await server.get("/config"), config, "read its configuration");
  if (model) return parseModel(model);
  const [first] = Object.entries((await read(await server.get("/config/providers"), providers, "list models")).default);
  return first && { providerID: first[0], modelID: first[1] };
}
