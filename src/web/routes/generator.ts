import { homedir } from "node:os";
import { resolve } from "node:path";
import * as z from "zod/mini";
import type { Generation } from "../../adapter/generator/generation.ts";
import { RelayError } from "../../system/errors.ts";
import { explain } from "../../task/store.ts";
import { route } from "../http.ts";
import type { Generating } from "../live.ts";
import type { Site } from "../site.ts";

const words = z.optional(z.string());
const dropped = z.object({ tools: z.array(z.string()), permissions: z.array(z.string()) });

/** One adapter is made at a time. Each step goes on when its call has returned, so it outlives a reload. */
export function generatorRoutes({ hub, scope, directory }: Site) {
  let generation: Generation | undefined;

  function step(work: (generation: Generation) => Promise<Partial<Generating>>): void {
    const own = generation;
    if (!own || hub.live.generating?.isBusy || hub.live.generating?.installed) {
      throw new RelayError("No plan is waiting for you.", "See what the page shows now.");
    }
    const update = (values: Partial<Generating>): void => {
      const { generating } = hub.live;
      if (own === generation && generating) hub.set({ generating: { ...generating, ...values } });
    };
    update({ isBusy: true, error: undefined });
    void work(own)
      .catch((error) => ({ error: explain(error) }))
      .then((result) => update({ ...result, isBusy: false }));
  }

  async function discard(): Promise<void> {
    await using _ = generation;
    generation = undefined;
    hub.set({ generating: null });
  }
  scope.defer(discard);

  return {
    generate: route(
      { name: z.string(), request: z.string(), isImprovement: z.boolean(), harness: words, model: words, docs: words },
      async (brief) => {
        const { Generation } = await import("../../adapter/generator/generation.ts");
        if (generation) throw new RelayError("Another adapter is being made.", "Finish or discard that one first.");
        const docs = brief.docs ? resolve(directory, brief.docs.replace(/^~(?=\/)/, homedir)) : undefined;
        const own: Generation = new Generation(
          { ...brief, docs },
          { onEvent: (event) => own === generation && hub.publish({ type: "progress", event }) },
        );
        generation = own;
        hub.set({ generating: { brief, label: own.label, progress: [], isBusy: false } });
        step(async () => ({ review: await own.plan() }));
      },
    ),
    revise: route({ changes: z.string(), dropped }, (input) =>
      step(async (own) => ({ review: await own.revise(input.changes, input.dropped) })),
    ),
    accept: route({ dropped }, (input) => step(async (own) => ({ installed: await own.accept(input.dropped) }))),
    discard: route({}, discard),
  };
}
