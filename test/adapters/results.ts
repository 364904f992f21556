import { inflateSync } from "node:zlib";
import type { Gateway } from "../adapter/client.ts";

/** The text of a call that must succeed. */
export async function must(gateway: Gateway, tool: string, args?: Record<string, unknown>): Promise<string> {
  const { isError, text } = await gateway.call(tool, args);
  if (isError) throw new Error(`${tool} failed: ${text}`);
  return text;
}

/** The text of a call that must fail. */
export async function refusal(gateway: Gateway, tool: string, args?: Record<string, unknown>): Promise<string> {
  const { isError, text } = await gateway.call(tool, args);
  if (!isError) throw new Error(`${tool} succeeded: ${text}`);
  return text;
}

/** The ref on an outline's first line that holds `words`, or on a later such line. */
export function refOf(outline: string, words: string, index = 0): string {
  const ref = /\b[a-z]\d+/.exec(outline.split("\n").filter((line) => line.includes(words))[index] ?? "")?.[0];
  if (!ref) throw new Error(`No ref for ${words} in:\n${outline}`);
  return ref;
}

/** The artifact that a result's text ends with. */
export async function artifactIn(gateway: Gateway, text: string): Promise<{ uri: string; bytes: Buffer }> {
  const uri = text.split("\n").at(-1) ?? "";
  const [content] = (await gateway.client.readResource({ uri })).contents;
  return { uri, bytes: Buffer.from(content && "blob" in content ? content.blob : "", "base64") };
}

/** A PNG's size, and the colour of its first pixel, which no filter alters. */
export function inspectPng(png: Buffer): { width: number; height: number; corner: string } {
  const parts: Buffer[] = [];
  for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at)) {
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  const corner = inflateSync(Buffer.concat(parts)).toString("hex", 1, 4);
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20), corner };
}
