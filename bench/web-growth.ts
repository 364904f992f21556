import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { addAdapter } from "../test/adapter/fixture.ts";
import { Rig } from "../test/rig/index.ts";
import { Site, send, turnsEnded } from "../test/web/site.ts";
import { growth, growthHeading } from "./growth.ts";
import { timed } from "./report.ts";
import { seedTasks } from "./seed.ts";

const ROUNDS = 3;

/** Each is timed from a reload until it is on screen. */
export async function webLists(): Promise<void> {
  growthHeading("Web, lists");
  const row = async (
    what: string,
    usual: [number, string],
    fill: (rig: Rig, size: number) => unknown,
    place: string,
    shown: (page: Page) => Promise<Locator> | Locator,
  ): Promise<void> => {
    await using scope = new AsyncDisposableStack();
    const prepare = async (size: number) => {
      const rig = scope.use(await Rig.create({ harnesses: [] }));
      await fill(rig, size);
      const site = scope.use(await Site.start(rig));
      const page = await site.open();
      await page.goto(`${site.origin}/#/${place}`);
      return () => timed(() => page.reload({ waitUntil: "commit" }).then(async () => (await shown(page)).waitFor()));
    };
    await growth(what, usual, prepare, ROUNDS);
  };

  const tasks = (rig: Rig, size: number) => seedTasks(rig, size, 5);
  await row("The task list", [500, "tasks"], tasks, "task/+", (page) => page.getByText("Search to find the other"));
  await row("The task list, and a search", [500, "tasks"], tasks, "task/+", async (page) => {
    await page.locator("[type=search]").fill("word7");
    return page.locator("nav .line-clamp-2").first();
  });
  await row("The gallery", [500, "artifacts"], addArtifacts, "artifacts", (page) => page.getByText("Note ").nth(23));
  await row("The adapters", [20, "adapters"], addAdapters, "adapters", (page) =>
    page.getByText("app1", { exact: true }),
  );
  await row("An adapter's log", [1000, "lines"], addLog, "adapters/app0", (page) => page.getByText("echo: answered"));
}

/** Each is timed from the prompt until its turn has ended on screen, so Codex's share is included. */
export async function webTexts(): Promise<void> {
  growthHeading("Web, texts");
  await using rig = await Rig.create({ harnesses: ["codex"] });
  await using site = await Site.start(rig);
  const page = await site.open({ permissions: ["clipboard-write"] });
  const row = (what: string, usual: [number, string], make: (size: number) => { prompt?: string; reply?: string }) => {
    const prepare = async (size: number) => async () => {
      const { prompt = "", reply = "" } = make(size);
      const undo = rig.model.script(({ side }) => (side ? undefined : { text: `${reply}\n\nThe end.`, pieces: 1e6 }));
      await page.keyboard.press("Control+Shift+O");
      await page.getByText("What shall we do").waitFor();
      await page.evaluate((text) => navigator.clipboard.writeText(text), `Go${prompt}`);
      const elapsed = await timed(async () => {
        await page.locator("textarea").press("ControlOrMeta+V");
        await page.keyboard.press("Enter");
        await page.waitForFunction(() => document.querySelector("article")?.textContent.endsWith("The end."));
      });
      await turnsEnded(page);
      undo();
      return elapsed;
    };
    return growth(what, usual, prepare, 1);
  };
  await send(page, "Start the engine");
  await turnsEnded(page);

  const section = "## A heading\n\nSome **bold** words and `code` here.\n\n- one item\n- another\n\n";
  const fenced = (language: string, line: string) => (lines: number) => ({
    reply: `\`\`\`${language}\n${line.repeat(lines)}\`\`\``,
  });
  await row("A reply, streamed by the word", [1500, "words"], (words) => ({ reply: section.repeat(words / 15) }));
  await row("One list, likewise", [200, "items"], (items) => ({ reply: "- an *item* here\n".repeat(items) }));
  await row("One code block, likewise", [300, "lines"], fenced("ts", "const a = f(1);\n"));
  await row("One diff, likewise", [300, "lines"], fenced("diff", "+ an added line\n"));
  await row("A pasted prompt", [50, "KB"], (size) => ({ prompt: "\nA line of some log.".repeat(size * 50) }));
  await row("Nested emphasis", [10, "KB"], (size) => ({
    reply: `${"*".repeat(size * 500)}a${"*".repeat(size * 500)}`,
  }));
  await row("Open brackets", [10, "KB"], (size) => ({ reply: "[".repeat(size * 1000) }));
}

function addArtifacts(rig: Rig, count: number): void {
  mkdirSync(join(rig.dataDir, "artifacts"), { recursive: true });
  for (let index = 0; index < count; index++) {
    writeFileSync(join(rig.dataDir, "artifacts", `app.${String(index).padStart(12, "0")}.a.txt`), `Note ${index}`);
  }
}

/** Installing runs a check, which is slow, so all but the first are copies. */
async function addAdapters(rig: Rig, count: number): Promise<void> {
  await addAdapter(rig, "app0", { tools: { echo: { run: "args.text" } } });
  const record = readFileSync(join(rig.dataDir, "adapters/app0.json"), "utf8");
  for (let index = 1; index < count; index++) {
    const name = `app${index}`;
    writeFileSync(join(rig.dataDir, `adapters/${name}.json`), record.replace('"app0"', `"${name}"`));
    cpSync(join(rig.dataDir, "adapter-files/app0"), join(rig.dataDir, "adapter-files", name), { recursive: true });
  }
}

async function addLog(rig: Rig, lines: number): Promise<void> {
  await addAdapters(rig, 1);
  writeFileSync(
    join(rig.dataDir, "adapter-files/app0/log"),
    "2027-01-01T00:00:00.000Z echo: answered.\n".repeat(lines),
  );
}
