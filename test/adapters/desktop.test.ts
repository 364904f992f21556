import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { adapter, Gateway, PREINSTALLED } from "../adapter/client.ts";
import { eventually, Rig } from "../rig/index.ts";
import { startDisplay, Witness, windowNamed, xdotool } from "./display.ts";
import { lacks } from "./needs.ts";
import { artifactIn, inspectPng, must, refOf, refusal } from "./results.ts";

const isSkipped = lacks(
  "desktop and clash-royale",
  "xvfb",
  "openbox",
  "dbus",
  "xdotool",
  "x11-utils",
  "zenity",
  "at-spi2-core",
);

describe.skipIf(isSkipped)("on a display", () => {
  const scope = new AsyncDisposableStack();
  let rig: Rig;
  let gateway: Gateway;

  beforeAll(async () => {
    rig = scope.use(await Rig.create({ harnesses: [], env: PREINSTALLED }));
    const install = async (name: string, app: string) => {
      await adapter(rig, "enable", name);
      await adapter(rig, "set", name, "apps", app);
    };
    const [display] = await Promise.all([
      startDisplay(rig),
      install("desktop", "zenity"),
      install("clash-royale", "mirror"),
    ]);
    scope.use(display);
    gateway = scope.use(await Gateway.connect(rig));
  });
  afterAll(() => scope.disposeAsync());

  describe("desktop", () => {
    const call = (tool: string, args?: Record<string, unknown>) => must(gateway, `desktop_${tool}`, args);
    const refused = (tool: string, args?: Record<string, unknown>) => refusal(gateway, `desktop_${tool}`, args);
    const app = "zenity";
    const treeWith = (words: string) =>
      eventually(async () => {
        const { text } = await gateway.call("desktop_tree", { app });
        return text.includes(words) && text;
      });

    test("it operates a granted GTK program, and not one that covers it, has the focus and bears its title", async () => {
      expect(await refused("tree", { app })).toContain("zenity is not running");
      const granted = rig.spawn(["zenity", "--entry", "--title=Order", "--text=Dish"]);
      await windowNamed(rig, "Order");
      const tree = await treeWith("OK");
      const shot = await call("screenshot", { app });
      expect(JSON.parse(shot.split("\n")[0] ?? "")).toMatchObject({ title: "Order" });
      expect(inspectPng((await artifactIn(gateway, shot)).bytes).width).toBeGreaterThan(100);

      // GTK names an application after its first argument.
      const vault = rig.spawn([
        "bash",
        "-c",
        "exec -a vault zenity --entry --title=Vault --text=Secret --width=900 --height=600",
      ]);
      const cover = await windowNamed(rig, "Vault");
      await xdotool(rig, "set_window", "--name", "Order", "--class", "Zenity", cover);
      for (const tool of ["tree", "screenshot", "raise", "click"]) {
        expect(await refused(tool, { app: "vault", x: 0.5, y: 0.5 })).toContain("is not granted");
      }
      expect(await call("apps")).toBe('[{"name":"zenity","isRunning":true}]');
      expect(await call("tree", { app })).not.toContain("Secret");
      expect(await refused("screenshot", { app })).toContain("covers it");
      expect(await refused("click", { app, x: 0.5, y: 0.5 })).toContain("covered");

      expect(await call("type", { ref: refOf(tree, "text_field"), text: "Crème 🍮\t$(x)" })).toBe(
        "The field holds the text.",
      );
      expect(await call("press", { ref: refOf(tree, '"OK"') })).toStartWith("Pressed.");
      expect(await granted.exited).toMatchObject({ stdout: "Crème 🍮\t$(x)\n", exitCode: 0 });
      expect(await refused("press", { ref: refOf(tree, '"OK"') })).toContain("Read the tree again");
      await xdotool(rig, "windowactivate", "--sync", cover, "key", "Return");
      expect(await vault.exited).toMatchObject({ stdout: "\n", exitCode: 0 });
    });

    test("a click lands once the window has been raised", async () => {
      const question = rig.spawn(["zenity", "--info", "--title=Note", "--text=Done"]);
      await windowNamed(rig, "Note");
      await treeWith("OK");
      const cover = await Witness.open(rig, "Cover", "1000x700+0+0");
      await call("raise", { app });
      await call("click", { app, x: 0.8, y: 0.88 });
      expect((await question.exited).exitCode).toBe(0);
      expect(cover.events()).toEqual([]);
      await cover.close();
    });
  });

  describe("clash-royale", () => {
    const call = (tool: string, args?: Record<string, unknown>) => must(gateway, `clash-royale_${tool}`, args);
    const refused = (tool: string, args?: Record<string, unknown>) => refusal(gateway, `clash-royale_${tool}`, args);
    const click = (at: string) => [`ButtonPress ${at}`, `ButtonRelease ${at}`];
    let phone: Witness;
    let seen = 0;

    async function expectEvents(...events: string[]) {
      await eventually(() => phone.events().length >= seen + events.length);
      expect(phone.events().slice(seen)).toEqual(events);
      seen += events.length;
    }

    test("it finds the window by its program, not by its title", async () => {
      phone = await Witness.open(rig, "mirror", "201x401+50+50");
      expect(await refused("window")).toContain("No window of mirror");
      await xdotool(rig, "set_window", "--classname", "mirror", "--class", "mirror", phone.id);
      expect(JSON.parse(await call("window"))).toMatchObject({ width: 201, height: 401 });
      const { bytes } = await artifactIn(gateway, await call("screenshot"));
      expect(inspectPng(bytes)).toEqual({ width: 201, height: 401, corner: "ffffff" });
    });

    test("taps, swipes and cards follow the window as it moves and grows", async () => {
      await call("tap", { x: 1, y: 1 });
      await call("swipe", { from: { x: 0, y: 0.5 }, to: { x: 0.5, y: 0.25 }, milliseconds: 50 });
      await expectEvents(...click("200,400"), "ButtonPress 0,200", "ButtonRelease 100,100");

      await xdotool(rig, "windowmove", "--sync", phone.id, 400, 80, "windowsize", "--sync", phone.id, 301, 601);
      await call("deploy", { slot: 2, x: 0.5, y: 1 });
      await expectEvents(...click("149,534"), ...click("150,462"));
    });

    test("it never clicks outside the window, or on one that covers it", async () => {
      expect(await refused("tap", { x: 1.01, y: 0.5 })).toContain("x");
      expect(await refused("deploy", { slot: 5, x: 0.5, y: 0.5 })).toContain("slot");
      const cover = await Witness.open(rig, "Cover", "600x150+300+300");
      expect(await refused("tap", { x: 0.5, y: 0.5 })).toContain("covered");
      expect(await refused("swipe", { from: { x: 0.5, y: 0.1 }, to: { x: 0.5, y: 0.9 } })).toContain("covered");
      expect(await refused("screenshot")).toContain("covers it");

      await call("raise");
      const swiping = gateway.call("clash-royale_swipe", {
        from: { x: 0, y: 0.5 },
        to: { x: 1, y: 0.5 },
        milliseconds: 5000,
      });
      await expectEvents("ButtonPress 0,300");
      await xdotool(rig, "windowraise", cover.id);
      expect((await swiping).text).toContain("let go part of the way");
      await eventually(() => phone.events().at(-1)?.startsWith("ButtonRelease"));

      await xdotool(rig, "windowmove", "--sync", phone.id, 900, 80);
      expect(await refused("tap", { x: 0.9, y: 0.1 })).toContain("off the screen");
      expect(cover.events()).toEqual([]);
    });
  });
});
