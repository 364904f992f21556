import * as z from "zod/mini";
import type { Model } from "../harness.ts";
import type { AppServer } from "./server.ts";

const catalog = z.object({
  data: z.array(z.object({ model: z.string(), displayName: z.string(), isDefault: z.boolean() })),
});
const configured = z.object({ config: z.object({ model: z.nullish(z.string()) }) });

/** Codex's catalog, which is OpenAI's whatever the provider, and the configured model even if it is not in there. */
export async function listModels(server: AppServer, cwd: string): Promise<Model[]> {
  const [{ data }, { config }] = await Promise.all([
    server.request("model/list", {}, catalog),
    server.request("config/read", { cwd }, configured),
  ]);
  const chosen = config.model ?? data.find(({ isDefault }) => isDefault)?.model;
  const models = data.map(({ model, displayName }) => ({ id: model, label: displayName, isDefault: model === chosen }));
  const isListed = !chosen || models.some(({ isDefault }) => isDefault);
  return isListed ? models : [{ id: chosen, label: chosen, isDefault: true }, ...models];
}
