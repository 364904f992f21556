// What `relay send --open` and a workspace say to each other. A POST carries the message, and is answered with one
// report a line. A DELETE of /<id> withdraws it, and the reports then end with the last step that it reached.
import * as z from "zod/mini";
import { EXIT_CODES, type FailureStatus } from "./failure.ts";

const optionalText = z.optional(z.string());

export const inboxMessage = z.object({
  /** Stands in `text`. */
  id: z.uuid(),
  text: z.string(),
  seat: z.string(),
  session: z.string(),
  senderSeat: optionalText,
});

export const inboxReport = z.discriminatedUnion("step", [
  z.object({ step: z.literal("waiting") }),
  z.object({
    step: z.literal("attempted"),
    permissions: z.optional(z.object({ approval: z.string(), sandbox: z.string(), network: z.string() })),
  }),
  // The session is free, but has no gate to submit through or events to follow. The sender posts the message itself.
  z.object({ step: z.literal("gateless") }),
  z.object({ step: z.literal("accepted") }),
  z.object({ step: z.literal("persisted") }),
  z.object({
    step: z.literal("ended"),
    outcome: z.enum(["answered", "interrupted", "failed", "limited"]),
    error: optionalText,
    resetsAt: z.optional(z.number()),
    model: optionalText,
    text: z.string(),
    isShared: z.boolean(),
  }),
  z.object({
    step: z.literal("failed"),
    status: z.enum(Object.keys(EXIT_CODES) as FailureStatus[]),
    message: z.string(),
    reason: optionalText,
  }),
]);

export type InboxMessage = z.infer<typeof inboxMessage>;
export type InboxReport = z.infer<typeof inboxReport>;
