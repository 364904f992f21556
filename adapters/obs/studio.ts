import { OBSWebSocketError } from "obs-websocket-js/json";
import * as z from "zod";
import { connected, effectOf } from "./connection.ts";

/** obs-websocket's answer to a question about the sound of an input that has none. */
const NO_AUDIO = 604;
const STATUS_MS = 10_000;

const sceneList = z.array(z.object({ sceneName: z.string() }));
const inputList = z.array(z.object({ inputName: z.string() }));
const itemList = z.array(
  z.object({
    sceneItemId: z.int(),
    sourceName: z.string(),
    inputKind: z.string().nullish(),
    sceneItemEnabled: z.boolean(),
  }),
);

export async function currentScene(): Promise<string> {
  return (await (await connected()).call("GetCurrentProgramScene")).currentProgramSceneName;
}

/** From the top, as OBS shows them. */
export async function scenes(): Promise<string[]> {
  const { scenes } = await (await connected()).call("GetSceneList");
  return sceneList
    .parse(scenes)
    .map(({ sceneName }) => sceneName)
    .reverse();
}

export async function switchScene(sceneName: string): Promise<void> {
  named("scene", sceneName, await scenes(), (name) => name);
  if ((await currentScene()) === sceneName) return;
  await effectOf(
    (obs) => obs.call("SetCurrentProgramScene", { sceneName }),
    "CurrentProgramSceneChanged",
    (event) => event.sceneName === sceneName,
  );
}

/** From the front. */
export async function sourcesOf(sceneName: string) {
  named("scene", sceneName, await scenes(), (name) => name);
  const { sceneItems } = await (await connected()).call("GetSceneItemList", { sceneName });
  return itemList
    .parse(sceneItems)
    .map((item) => ({
      id: item.sceneItemId,
      name: item.sourceName,
      kind: item.inputKind,
      visible: item.sceneItemEnabled,
    }))
    .reverse();
}

export async function showSource(sceneName: string, source: string, sceneItemEnabled: boolean): Promise<boolean> {
  const obs = await connected();
  const item = { sceneName, sceneItemId: named("source", source, await sourcesOf(sceneName), ({ name }) => name).id };
  await obs.call("SetSceneItemEnabled", { ...item, sceneItemEnabled });
  return (await obs.call("GetSceneItemEnabled", item)).sceneItemEnabled;
}

export async function audioInputs(): Promise<{ name: string; muted: boolean }[]> {
  const obs = await connected();
  const inputs = inputList.parse((await obs.call("GetInputList")).inputs).map(async ({ inputName }) => {
    try {
      return [{ name: inputName, muted: (await obs.call("GetInputMute", { inputName })).inputMuted }];
    } catch (error) {
      if (error instanceof OBSWebSocketError && error.code === NO_AUDIO) return [];
      throw error;
    }
  });
  return (await Promise.all(inputs)).flat();
}

export async function mute(inputName: string, inputMuted: boolean): Promise<boolean> {
  const obs = await connected();
  named("audio input", inputName, await audioInputs(), ({ name }) => name);
  await obs.call("SetInputMute", { inputName, inputMuted });
  return (await obs.call("GetInputMute", { inputName })).inputMuted;
}

/** Starts or stops an output, and waits until it has. */
export async function setOutput(output: "Record" | "Stream", isOn: boolean): Promise<{ outputPath?: string }> {
  const doing = `${output.toLowerCase()}ing`;
  const isActive = async () => (await (await connected()).call(`Get${output}Status`)).outputActive;
  if ((await isActive()) === isOn) throw new Error(`OBS is ${isOn ? "already" : "not"} ${doing}.`);
  const event = await effectOf(
    (obs) => obs.call(`${isOn ? "Start" : "Stop"}${output}`),
    `${output}StateChanged`,
    ({ outputState }) => /_(STARTED|STOPPED)$/.test(outputState),
  );
  if (event.outputActive !== isOn) throw new Error(`OBS could not start ${doing}. Its window says why.`);
  // OBS 29 announces a stop a moment before its status shows it.
  for (const deadline = Date.now() + STATUS_MS; Date.now() < deadline; await Bun.sleep(20)) {
    if ((await isActive()) === isOn) return "outputPath" in event ? event : {};
  }
  throw new Error(`OBS is ${isOn ? "no longer" : "still"} ${doing}. Its window may show why.`);
}

function named<Item>(kind: string, name: string, items: Item[], nameOf: (item: Item) => string): Item {
  const item = items.find((each) => nameOf(each) === name);
  if (item !== undefined) return item;
  throw new Error(`There is no ${kind} ${JSON.stringify(name)}. Use one of ${JSON.stringify(items.map(nameOf))}.`);
}
