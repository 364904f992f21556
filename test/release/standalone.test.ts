import { expect, test } from "bun:test";
import { mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { adapter, Gateway } from "../adapter/client.ts";
import { addAdapter } from "../adapter/fixture.ts";
import { lacks } from "../adapters/needs.ts";
import { claude, codex } from "../drivers/index.ts";
import { Rig } from "../rig/index.ts";
import { CHECKOUT, HARNESS_MODULES, runDirectory } from "../rig/path.ts";
import { Site, send } from "../web/site.ts";
import { configure, lastHandoff, launch, recall, say, switchTo } from "../workspace/journey.ts";
import { RELEASE, THIS_PLATFORM, unpack } from "./files.ts";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;

test.skipIf(!RELEASE || lacks("the standalone executable", "bubblewrap", "chromium"))(
  "the standalone executable serves an ordinary user who cannot reach the checkout",
  async () => {
    await using rig = await Rig.create({ harnesses: [codex.name, claude.name] });
    configure(rig, [codex, claude]);
    const asUser = await moveIn(rig);

    const probe = await rig.run([...asUser, "sh", "-c", 'id -u; ls -A "$0"; cat "$0/package.json"', CHECKOUT]);
    expect(probe.stdout).toBe(`${isRoot ? NOBODY : process.getuid?.()}\n`);
    // A folder above the checkout may be its owner's alone.
    expect(probe.stderr).toMatch(/package\.json: (No such file or directory|Permission denied)/);

    const terminal = await launch(rig, codex);
    await say(rig, terminal, "one");
    await switchTo(terminal, claude);
    expect(await recall(rig, terminal)).toEqual(["one"]);
    expect(lastHandoff(rig)).toContain("> note MARK-one");
    terminal.kill("SIGTERM");
    await terminal.exited;

    const diary = join(rig.home, "diary");
    writeFileSync(diary, "private", { mode: 0o644 });
    await addAdapter(rig, "files", { tools: { read: { run: "Bun.file(args.text).text()" } } });
    await adapter(rig, "enable", "chrome");
    using shop = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("Open today") });
    {
      await using gateway = await Gateway.connect(rig);
      expect((await gateway.call("files_read", { text: "/etc/passwd" })).text).toContain("root:");
      expect((await gateway.call("files_read", { text: diary })).text).toContain("ENOENT");
      await gateway.call("chrome_navigate", { url: shop.url.href });
      expect((await gateway.call("chrome_text")).text).toContain("Open today");
    }

    await using site = await Site.start(rig);
    const page = await site.open();
    await page.getByText("echo note mark-one").waitFor();
    await (await send(page, "RECALL")).getByText("recalled [one]").waitFor();
    expect(site.errors).toEqual([]);
  },
);

/**
 * Makes the rig's `relay` the standalone executable, run by a user who is not root, on a machine where the checkout is
 * an empty folder and the two harnesses are installed elsewhere. Gives the words that run any other program there.
 */
async function moveIn(rig: Rig): Promise<string[]> {
  const relay = await unpack(THIS_PLATFORM, join(rig.root, "download"));
  const modules = join(rig.root, "node_modules");
  mkdirSync(modules);
  const asUser = [
    ...["bwrap", "--dev-bind", "/", "/", "--perms", "1777", "--tmpfs", "/tmp"],
    ...["--tmpfs", realpathSync(CHECKOUT), "--tmpfs", runDirectory(), "--bind", rig.root, rig.root],
    ...[".bin", "@openai", "@anthropic-ai"].flatMap((name) => [
      "--ro-bind",
      join(HARNESS_MODULES, name),
      join(modules, name),
    ]),
    ...(isRoot ? ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] : []),
  ];
  for (const name of ["relay", codex.name, claude.name]) rmSync(join(rig.bin, name));
  for (const { name } of [codex, claude]) symlinkSync(join(modules, ".bin", name), join(rig.bin, name));
  const command = [...asUser, relay].map((word) => $.escape(word)).join(" ");
  writeFileSync(join(rig.bin, "relay"), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  if (isRoot) await $`chown -hR ${NOBODY}:${NOBODY} ${rig.root}`;
  return asUser;
}
