import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import type { OBSWebSocket } from "obs-websocket-js/json";
import { adapter, Gateway, PREINSTALLED } from "../../adapter/client.ts";
import { eventually, Rig } from "../../rig/index.ts";
import { FLAGS, Site } from "../chrome/site.ts";
import { startDisplay } from "../display.ts";
import { lacks } from "../needs.ts";
import { artifactIn, inspectPng, must, refOf, refusal } from "../results.ts";
import { freePort, PASSWORD, startObs } from "./studio.ts";

describe.skipIf(lacks("the obs adapter", "obs-studio", "obs-plugins", "mpv", "xvfb", "openbox", "dbus"))("obs", () => {
  const scope = new AsyncDisposableStack();
  let rig: Rig;
  let gateway: Gateway;
  let obs: OBSWebSocket;
  let port: number;
  let isYes = false;

  const call = (tool: string, args?: Record<string, unknown>) => must(gateway, `obs_${tool}`, args);
  const refused = (tool: string, args?: Record<string, unknown>) => refusal(gateway, `obs_${tool}`, args);

  beforeAll(async () => {
    rig = scope.use(await Rig.create({ harnesses: [], env: PREINSTALLED }));
    scope.use(await startDisplay(rig));
    [{ obs, port }] = await Promise.all([startObs(rig), adapter(rig, "enable", "obs")]);
    scope.defer(() => obs.disconnect());
    gateway = scope.use(await Gateway.connect(rig, { answer: () => isYes }));
    const sceneName = "Talk";
    await obs.call("CreateScene", { sceneName });
    // OBS writes a colour as alpha, blue, green, red.
    const inputSettings = { color: 0xff563412, width: 320, height: 180 };
    await obs.call("CreateInput", { sceneName, inputName: "Backdrop", inputKind: "color_source_v3", inputSettings });
    await obs.call("CreateInput", { sceneName, inputName: "Music", inputKind: "ffmpeg_source" });
  });
  afterAll(() => scope.disposeAsync());

  test("it says what it needs when OBS is not there, or refuses the password", async () => {
    await adapter(rig, "set", "obs", "port", `${freePort()}`);
    expect(await refused("state")).toContain("Start OBS");
    await adapter(rig, "set", "obs", "port", `${port}`);
    expect(await refused("state")).toContain("relay adapter set obs password");
    await adapter(rig, "set", "obs", "password", PASSWORD);
    expect(JSON.parse(await call("state"))).toEqual({ scene: "Scene", recording: false, streaming: false });
  });

  test("scenes, sources and sound have changed by the time that it answers", async () => {
    expect(await refused("switch_scene", { scene: "Nope" })).toMatch(/no scene "Nope".*"Talk"/);
    await call("switch_scene", { scene: "Talk" });
    expect(await obs.call("GetCurrentProgramScene")).toMatchObject({ currentProgramSceneName: "Talk" });
    expect(JSON.parse(await call("scenes")).scenes.sort()).toEqual(["Scene", "Talk"]);
    await call("mute", { input: "Music", muted: true });
    expect(await obs.call("GetInputMute", { inputName: "Music" })).toEqual({ inputMuted: true });
    await call("show_source", { source: "Music", visible: false });
    const { sources, audio } = JSON.parse(await call("sources"));
    expect(sources).toMatchObject([
      { name: "Music", visible: false },
      { name: "Backdrop", visible: true },
    ]);
    expect(audio).toContainEqual({ name: "Music", muted: true });
  });

  test("a recording is running when it answers, and whole when it stops", async () => {
    expect(await refused("stop_recording")).toContain("not recording");
    await call("start_recording");
    expect(await obs.call("GetRecordStatus")).toMatchObject({ outputActive: true });
    await eventually(async () => (await obs.call("GetRecordStatus")).outputBytes > 0);
    const text = await call("stop_recording");
    const { bytes } = await artifactIn(gateway, text);
    expect(bytes.toString("hex", 0, 4)).toBe("1a45dfa3");
    expect(bytes).toHaveLength(Bun.file(JSON.parse(text.split("\n")[0] ?? "").path).size);
  });

  test("a stream starts and ends only on a yes", async () => {
    const server = `rtmp://127.0.0.1:${freePort()}/live`;
    const receiver = "mpv --no-config --vo=null --ao=null --msg-level=all=debug --stream-lavf-o=listen=1".split(" ");
    await rig.spawn([...receiver, `${server}/key`]).waitFor("Opening rtmp");
    const streamServiceSettings = { server, key: "key" };
    await obs.call("SetStreamServiceSettings", { streamServiceType: "rtmp_custom", streamServiceSettings });
    await refused("start_stream");
    expect(await obs.call("GetStreamStatus")).toMatchObject({ outputActive: false });
    isYes = true;
    await call("start_stream");
    expect(await obs.call("GetStreamStatus")).toMatchObject({ outputActive: true });
    expect(JSON.parse(await call("stop_stream"))).toMatchObject({ streaming: false });
    expect(gateway.questions).toHaveLength(3);
  });

  describe.skipIf(lacks("the handoff from OBS to Chrome", "chromium"))("with a Chrome that Relay launches", () => {
    const site = scope.use(new Site());

    test("a screenshot is uploaded, byte for byte", async () => {
      await adapter(rig, "enable", "chrome");
      await adapter(rig, "set", "chrome", "flags", "--", ...FLAGS);
      const { uri, bytes } = await artifactIn(gateway, await call("screenshot", { source: "Talk" }));
      expect(inspectPng(bytes)).toEqual({ width: 320, height: 180, corner: "123456" });

      const url = site.page(`<input id=file type=file hidden><button onclick=file.click()>Choose</button>
        <button onclick="fetch('/sink/' + file.files[0].name, { method: 'PUT', body: file.files[0] })">Send</button>`);
      const page = await must(gateway, "chrome_navigate", { url });
      const upload = { ref: refOf(page, "Choose"), artifacts: [uri] };
      expect(await refusal(gateway, "chrome_upload", { ...upload, artifacts: [import.meta.path] })).toContain(
        "no artifact",
      );
      expect(await must(gateway, "chrome_upload", upload)).toBe("The field holds Talk.png.");
      isYes = true;
      await must(gateway, "chrome_click", { ref: refOf(page, "Send") });
      await eventually(() => site.submissions.length > 0);
      expect(site.submissions.splice(0)).toEqual([{ method: "PUT", path: "Talk.png", body: bytes }]);
    });

    test("what is held is not sent when the adapter is killed", async () => {
      const url = site.page("<script>navigator.sendBeacon('/sink/x')</script>");
      await must(gateway, "chrome_navigate", { url });
      await eventually(async () => (await must(gateway, "chrome_tabs")).includes("Held"));
      const browser = rig.processes(/--remote-debugging-pipe/).find(({ command }) => !command.includes("--type="));
      process.kill(browser?.ppid ?? Number.NaN, "SIGKILL");
      await eventually(() => rig.processes(/chromium.*--type=/).length === 0);
      expect(site.submissions).toEqual([]);
    });
  });
});
