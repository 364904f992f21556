import { type Bytes, SEQUENCE } from "./sequences.ts";

/** Each query that TUIs send, and its reply. Where both capture something, it must be the same. */
const EXCHANGES: [query: RegExp, reply: RegExp][] = [
  [/^\x1b\[0?c$/, /^\x1b\[\?[\d;]*c$/], // device attributes
  [/^\x1b\[>0?c$/, /^\x1b\[>[\d;]*c$/],
  [/^\x1b\[>0?q$/, /^\x1bP>\|/], // name and version
  [/^\x1b\[(\??)6n$/, /^\x1b\[(\??)\d+;[\d;]+R$/], // cursor position
  [/^\x1b\[5n$/, /^\x1b\[0n$/], // status
  [/^\x1b\[\?996n$/, /^\x1b\[\?997;\dn$/], // dark or light
  [/^\x1b\[\?u$/, /^\x1b\[\?\d+u$/], // kitty keyboard flags
  [/^\x1b\[(\??\d+)\$p$/, /^\x1b\[(\??\d+);\d\$y$/], // one mode
  [/^\x1b\[1([468])t$/, /^\x1b\[([468]);[\d;]+t$/], // sizes
  [/^\x1b\]4;(\d+);\?/, /^\x1b\]4;(\d+);/], // palette
  [/^\x1b\](1\d|7501);\?/, /^\x1b\](1\d|7501);/], // colours, and state reports
  [/^\x1b\]99;[^;]*p=\?/, /^\x1b\]99;/], // notifications
  [/^\x1b\]1337;Capabilities/, /^\x1b\]1337;Capabilities/],
  [/^\x1bP([+$])q/, /^\x1bP[01]([+$])r/], // terminfo, and settings
  [/^\x1b_G[^;]*\ba=q/, /^\x1b_G/], // kitty graphics
];
/** Lets most output skip the table: nearly all of a frame is colours and cursor movement. */
const MAY_HOLD_QUERY = /\x1b(?:[\]P_]|\[[\d?>]*(?:[cnqt]|\$p)|\[\?u)/;
/** A terminal ignores a query that it does not know. */
const PATIENCE_MS = 3000;

/**
 * Remembers who asked the terminal what, so that each reply goes back to its asker, shown or not.
 * A hidden TUI thereby learns the truth about the real terminal, and Relay has to imitate nothing.
 */
export class QueryRouter<Asker> {
  private waiting: { asker: Asker; exchange: (typeof EXCHANGES)[number]; topic: string | undefined; at: number }[] = [];

  /** Notes the queries in some output, and returns them alone. */
  ask(asker: Asker, output: Bytes): Bytes {
    if (!MAY_HOLD_QUERY.test(output)) return "";
    const at = performance.now();
    this.waiting = this.waiting.filter((query) => at - query.at < PATIENCE_MS);
    let queries = "";
    for (const sequence of output.match(SEQUENCE) ?? []) {
      const exchange = MAY_HOLD_QUERY.test(sequence) && EXCHANGES.find(([query]) => query.test(sequence));
      if (!exchange) continue;
      this.waiting.push({ asker, exchange, topic: exchange[0].exec(sequence)?.[1], at });
      queries += sequence;
    }
    return queries;
  }

  /** Whose query these bytes answer, if anyone's. */
  claim(bytes: Bytes): Asker | undefined {
    const index = this.waiting.findIndex(({ exchange: [, reply], topic }) => {
      const match = reply.exec(bytes);
      return match !== null && match[1] === topic;
    });
    return index < 0 ? undefined : this.waiting.splice(index, 1)[0]?.asker;
  }
}
