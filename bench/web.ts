import type { Page } from "playwright-core";
import { Rig } from "../test/rig/index.ts";
import { Site, send, turnsEnded } from "../test/web/site.ts";
import { compare, heading, report, timed } from "./report.ts";
import { seedTurns } from "./seed.ts";

const SCROLLED_FRAMES = 40;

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

  await page.close();

  const pageWith = async (messages: number): Promise<Page> => {
    await rig.run(["relay", "new"]);
    seedTurns(rig, messages / 2, 400);
    return site.open();
  };
  const [short, long] = [await pageWith(200), await pageWith(10_000)];
  const both = (measure: (page: Page) => Promise<number>) =>
    compare(5, { relay: () => measure(long), bare: () => measure(short) });
  report("Page usable, 10,000 messages (bare: 200)", await both(untilUsable));
  report("A frame while scrolling, 10,000 messages (bare: 200)", await both(scrolledFrame));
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

/** The mean, so that the frames in which earlier turns arrive count too. */
function scrolledFrame(page: Page): Promise<number> {
  return page.getByRole("log").evaluate(async (log, count) => {
    const start = performance.now();
    for (let frame = 0; frame < count; frame++) {
      log.scrollBy({ top: -100 });
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / count;
  }, SCROLLED_FRAMES);
}
