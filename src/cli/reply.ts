import type { HarnessEvent } from "../harness/events.ts";
import { printable } from "../system/text.ts";
import { STDOUT, write } from "../system/write.ts";
import { describeStep, stepOf } from "../task/trail.ts";
import { note } from "./output.ts";

/** Shows a headless turn as it runs: the reply on standard output, and progress on standard error. */
export class Reply {
  private readonly messages: string[] = [];
  /** What has been shown of the message that is on its way. */
  private streamed = "";
  private isMidLine = false;

  constructor(
    private readonly label: string,
    private readonly directory: string,
    private readonly isStreamed: boolean,
  ) {}

  get text(): string {
    return [...this.messages, this.streamed].filter(Boolean).join("\n\n");
  }

  follow(event: HarnessEvent): void {
    if (event.type === "text") this.show(event.text);
    else if (event.type === "tool") this.note(`${this.label} ${describeStep(stepOf(event.call, this.directory))}`);
    else if (event.type === "state" && event.state === "retrying") this.note(`${this.label} is retrying.`);
    else if (event.type === "message" && event.message.role === "assistant") this.finish(event.message.text);
  }

  note(text: string): void {
    this.endLine();
    note(text);
  }

  endLine(): void {
    if (this.isMidLine) this.write("\n");
  }

  private finish(text: string): void {
    if (text.startsWith(this.streamed)) this.show(text.slice(this.streamed.length));
    this.endLine();
    if (text) this.messages.push(text);
    this.streamed = "";
  }

  private show(piece: string): void {
    if (!piece) return;
    if (!this.streamed && this.messages.length > 0) this.write("\n");
    this.streamed += piece;
    // A CRLF may be split between pieces.
    this.write(printable(piece.replaceAll("\r", "")));
  }

  /** The turn goes on even if the reader has gone, since it may be in the middle of changing files. */
  private write(text: string): void {
    if (!this.isStreamed) return;
    write(STDOUT, text);
    this.isMidLine = !text.endsWith("\n");
  }
}
