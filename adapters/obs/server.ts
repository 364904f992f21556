import { basename } from "node:path";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { reply, saveArtifact } from "relay/adapter";
import * as z from "zod";
import { connected } from "./connection.ts";
import { audioInputs, currentScene, mute, scenes, setOutput, showSource, sourcesOf, switchScene } from "./studio.ts";

const name = z.string().min(1);

serveStdio(() => {
  const server = new McpServer({ name: "obs", version: "1" });

  server.registerTool("state", {}, async () => reply(await state()));

  server.registerTool("scenes", {}, async () => reply({ current: await currentScene(), scenes: await scenes() }));

  server.registerTool("sources", { inputSchema: z.object({ scene: name.optional() }) }, async (args) => {
    const scene = args.scene ?? (await currentScene());
    return reply({ scene, sources: await sourcesOf(scene), audio: await audioInputs() });
  });

  server.registerTool("switch_scene", { inputSchema: z.object({ scene: name }) }, async ({ scene }) => {
    await switchScene(scene);
    return reply({ scene: await currentScene() });
  });

  const visibility = z.object({ source: name, visible: z.boolean(), scene: name.optional() });
  server.registerTool("show_source", { inputSchema: visibility }, async ({ source, visible, scene }) =>
    reply({ source, visible: await showSource(scene ?? (await currentScene()), source, visible) }),
  );

  server.registerTool("mute", { inputSchema: z.object({ input: name, muted: z.boolean() }) }, async (args) =>
    reply({ input: args.input, muted: await mute(args.input, args.muted) }),
  );

  const shot = z.object({ source: name.optional(), width: z.int().min(8).max(4096).optional() });
  server.registerTool("screenshot", { inputSchema: shot }, async ({ source, width }) => {
    const sourceName = source ?? (await currentScene());
    const obs = await connected();
    const { imageData } = await obs.call("GetSourceScreenshot", { sourceName, imageFormat: "png", imageWidth: width });
    const png = Buffer.from(imageData.replace(/^.*?,/, ""), "base64");
    return reply({ source: sourceName }, await saveArtifact(`${sourceName}.png`, png));
  });

  server.registerTool("start_recording", {}, () => setOutput("Record", true).then(state).then(reply));

  server.registerTool("stop_recording", {}, async () => {
    const { outputPath: path = "" } = await setOutput("Record", false);
    const file = Bun.file(path);
    // The recording has ended well even if it is too large to be an artifact.
    return saveArtifact(basename(path), file).then(
      (link) => reply({ path, bytes: file.size }, link),
      (error: Error) => reply({ path, bytes: file.size, noArtifact: error.message }),
    );
  });

  server.registerTool("start_stream", {}, () => setOutput("Stream", true).then(state).then(reply));
  server.registerTool("stop_stream", {}, () => setOutput("Stream", false).then(state).then(reply));
  return server;
});

async function state() {
  const obs = await connected();
  const [scene, record, stream] = await Promise.all([
    currentScene(),
    obs.call("GetRecordStatus"),
    obs.call("GetStreamStatus"),
  ]);
  return {
    scene,
    recording: record.outputActive && { time: record.outputTimecode, isPaused: record.outputPaused },
    streaming: stream.outputActive && { time: stream.outputTimecode, isReconnecting: stream.outputReconnecting },
  };
}
