// The parts of the app-server protocol that Relay reads. `codex app-server generate-ts --experimental` prints it all.
// Codex calls a session a thread. Its enumerations grow with each release, so they are read as plain strings.
import * as z from "zod/mini";

const id = z.union([z.string(), z.number()]);
export type Id = z.infer<typeof id>;

const message = z.looseObject({
  id: z.optional(id),
  method: z.optional(z.string()),
  params: z.optional(z.unknown()),
  result: z.optional(z.unknown()),
  error: z.optional(z.looseObject({ message: z.string() })),
});
export type RpcMessage = z.infer<typeof message>;

export function parseMessage(line: string): RpcMessage | undefined {
  try {
    return z.safeParse(message, JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

const turnError = z.object({ message: z.string(), codexErrorInfo: z.optional(z.unknown()) });
export type TurnError = z.infer<typeof turnError>;

const anyItem = z.looseObject({ type: z.string() });
export type Item = z.infer<typeof anyItem>;

export const turn = z.object({
  id: z.string(),
  rootTurnId: z.nullish(z.string()),
  status: z.string(),
  error: z.nullish(turnError),
  items: z.array(anyItem),
  startedAt: z.nullish(z.number()),
  completedAt: z.nullish(z.number()),
});
export type Turn = z.infer<typeof turn>;

const thread = z.object({
  id: z.string(),
  cwd: z.string(),
  path: z.nullish(z.string()),
  ephemeral: z.boolean(),
  model: z.nullish(z.string()),
  parentThreadId: z.nullish(z.string()),
  threadSource: z.nullish(z.string()),
});
export type Thread = z.infer<typeof thread>;

export const settings = z.object({
  model: z.string(),
  approvalPolicy: z.unknown(),
  sandbox: z.looseObject({ type: z.string(), networkAccess: z.optional(z.unknown()) }),
});
export type Settings = z.infer<typeof settings>;

/** The result of starting, resuming or forking a thread. */
export const opened = z.extend(settings, {
  thread,
  reasoningEffort: z.nullish(z.string()),
  activePermissionProfile: z.nullish(z.object({ id: z.string() })),
});
export type Opened = z.infer<typeof opened>;

export const ofItem = z.object({ threadId: z.string(), turnId: z.string(), item: anyItem });
export const withThread = z.object({ thread });
export const withThreadId = z.object({ threadId: z.string() });
export const anything = z.unknown();
