import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stateFolder } from "relay/adapter";
import * as z from "zod";

const PATH = join(stateFolder, "state.json");
const RECENT = 20;

const schema = z.object({
  isOn: z.boolean().default(false),
  /** The id of the last message that was dealt with. It is saved before a turn starts, so no text runs twice. */
  cursor: z.int().default(0),
  /** The guids of the last texts that were accepted. A text that iCloud stores again has a new id, but the same guid. */
  accepted: z.array(z.string()).default([]),
  /** The text whose turn is waiting or running. */
  current: z.object({ id: z.int(), chat: z.string() }).optional(),
  /** The last text that was accepted. */
  previous: z.object({ chat: z.string(), text: z.string(), time: z.number() }).optional(),
  /** When the turns of the last hour began. */
  turnTimes: z.array(z.number()).default([]),
  /** Whether the sender has heard of the rate limit since the last turn. */
  isLimitKnown: z.boolean().default(false),
  recent: z.array(z.object({ id: z.int(), outcome: z.string() })).default([]),
});

type State = z.infer<typeof schema>;

/** What outlasts a restart. */
export let state: Readonly<State> = load();

export function save(changes: Partial<State>): void {
  const next = { ...state, ...changes };
  writeFileSync(`${PATH}.new`, JSON.stringify(next), { flush: true });
  renameSync(`${PATH}.new`, PATH);
  state = next;
}

/** Records what became of a message, for the status and the log. */
export function note(id: number, outcome: string, changes: Partial<State> = {}): void {
  console.error(`Message ${id}: ${outcome}`);
  save({ ...changes, recent: [...state.recent, { id, outcome }].slice(-RECENT) });
}

function load(): State {
  try {
    return schema.parse(existsSync(PATH) ? JSON.parse(readFileSync(PATH, "utf8")) : {});
  } catch (error) {
    console.error(`${PATH} is damaged, so the listener is off until it is started again: ${error}`);
    return schema.parse({});
  }
}
