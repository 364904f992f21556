import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ResourceLink } from "@modelcontextprotocol/server";
import { saveArtifact, Unavailable } from "relay/adapter";
import { runMacProgram } from "../shared/mac-program.ts";

export async function screenshot(display: number, signal: AbortSignal): Promise<ResourceLink> {
  const folder = mkdtempSync(join(tmpdir(), "relay-screenshot-"));
  using _ = { [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
  const path = join(folder, "screen.png");
  const complaint = await runMacProgram("screencapture", ["-x", "-D", `${display}`, path], {
    seconds: 20,
    signal,
  }).catch((error: Error) => {
    if (error instanceof Unavailable) throw error;
    return error.message;
  });
  if (await Bun.file(path).exists()) return await saveArtifact("screen.png", Bun.file(path));
  throw new Unavailable(
    `Display ${display} could not be captured. ${complaint}\nIf it exists, a person can allow the terminal that runs Relay under System Settings > Privacy & Security > Screen Recording.`,
  );
}
