import type { Page } from "playwright-core";
import { Rig } from "../test/rig/index.ts";
import { Site, send, turnsEnded } from "../test/web/site.ts";
import { compare, heading, median, report, timed } from "./report.ts";
import { seedTurns } from "./seed.ts";

const SCROLLED_FRAMES = 200;

export async function web(): Promise<void> {
  heading("Web");
  await using rig = await Rig.create({ harnesses: ["codex"] });
  const listening = async (): Promise<number> => {
    const started = Promise.withResolvers<Site>();
    const elapsed = await timed(() => Site.start(rig).then(started.resolve));
    const { server } = await started.promise;
    server.kill();
    await server.exited;
    return elapsed;
  };
  report("Listening", await compare(9, { relay: listening }));

  await using site = await Site.start(rig);
  const script = await fetch(`${site.origin}/page.js`, { decompress: false });
  report("Compressed script", { relay: (await script.bytes()).length / 1000 }, "KB");
  const page = await site.open();
  let round = 0;
  report("From the model's token to the screen", await compare(9, { relay: () => untilShown(rig, page, round++) }));

  for (const messages of [200, 10_000]) {
    await rig.run(["relay", "new"]);
    seedTurns(rig, messages / 2, 400);
    const page = await site.open();
    report(`Page usable, ${messages} messages`, await compare(5, { relay: () => untilUsable(page) }));
    report(`A frame while scrolling, ${messages} messages`, { relay: median(await scrolledFrames(page)) });
    await page.close();
  }
}

/** It includes the harness's share, so it is an upper bound on Relay's. */
async function untilShown(rig: Rig, page: Page, round: number): Promise<number> {
  const turn = await send(page, `PAUSE:round${round}`);
  await turn.getByText(/^ec/).waitFor();
  const watcher = await turn.getByText(/^ec/).evaluateHandle((reply) => ({
    shown: new Promise<number>((resolve) => {
      const onFrame = () => resolve(Date.now());
      new MutationObserver(() => requestAnimationFrame(onFrame)).observe(reply, {
        characterData: true,
        childList: true,
        subtree: true,
      });
    }),
  }));
  const released = Date.now();
  rig.model.release(`round${round}`);
  const shown = await watcher.evaluate(({ shown }) => shown);
  await turnsEnded(page);
  return shown - released;
}

/** From the start of a reload, with nothing cached, until the turns and the prompt are there. */
async function untilUsable(page: Page): Promise<number> {
  await page.reload({ waitUntil: "commit" });
  const usable = await page.waitForFunction(
    () => document.querySelector("article") && document.querySelector("textarea") && performance.now(),
  );
  return Number(await usable.jsonValue());
}

function scrolledFrames(page: Page): Promise<number[]> {
  return page.getByRole("log").evaluate(async (log, count) => {
    const frames: number[] = [];
    while (frames.length < count) {
      const start = performance.now();
      log.scrollBy({ top: -120 });
      await new Promise(requestAnimationFrame);
      frames.push(performance.now() - start);
    }
    return frames;
  }, SCROLLED_FRAMES);
}
