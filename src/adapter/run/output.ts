import { appendLog } from "../log.ts";
import type { Manifest, Settings } from "../manifest.ts";

const TAIL_LENGTH = 1500;
const LONGEST_LINE = 8192;

/** What an adapter prints. It goes to the adapter's log with the secrets struck out, and its end explains a failure. */
export class Output {
  tail = "";
  /** The first line on stdout, which should have none. */
  printed = "";
  private readonly secrets: string[];

  constructor(
    private readonly manifest: Manifest,
    settings: Settings,
  ) {
    const secrets = Object.entries(settings).filter(([key]) => manifest.settings[key]?.secret);
    this.secrets = secrets.flatMap(([, value]) => [value].flat().flatMap((part) => String(part).match(/.+/g) ?? []));
  }

  readonly log = (line: string): void => appendLog(this.manifest.name, line);

  strike(text: string): string {
    return this.secrets.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
  }

  async drain(stream: ReadableStream<Uint8Array<ArrayBuffer>>, isStdout: boolean): Promise<void> {
    let partial = "";
    for await (const text of stream.pipeThrough(new TextDecoderStream())) {
      const lines = (partial + text).split("\n");
      // Cut, so that output with no line break cannot fill Relay's memory.
      partial = lines.pop()?.slice(0, LONGEST_LINE) ?? "";
      for (const line of lines) this.take(line, isStdout);
    }
    this.take(partial, isStdout);
  }

  private take(raw: string, isStdout: boolean): void {
    if (!raw.trim()) return;
    const line = this.strike(Bun.stripANSI(raw)).slice(0, LONGEST_LINE);
    if (isStdout) this.printed ||= line;
    else this.tail = `${this.tail}\n${line}`.slice(-TAIL_LENGTH);
    this.log(isStdout ? `stdout: ${line}` : line);
  }
}
