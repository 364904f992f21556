import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { settings, Unavailable } from "relay/adapter";
import * as z from "zod";
import { isFullAddress, plainAddress } from "../shared/chat-db.ts";

const SET = "`relay adapter set imessage-listener";

const schema = z.object({
  senders: z
    .array(
      z
        .string()
        .overwrite(plainAddress)
        .refine(isFullAddress, {
          error: ({ input }) =>
            `The sender ${input} is neither an email address nor a number with its country code. A person can correct the list with ${SET} senders ADDRESS…\`.`,
        }),
    )
    .min(1, `No sender is allowed. A person can list some with ${SET} senders ADDRESS…\`.`),
  directory: z
    .string(`Turns have no directory. A person can name one with ${SET} directory PATH\`.`)
    .refine(isFolder, `The directory is not the absolute path of a folder. A person can run ${SET} directory PATH\`.`),
  task: z.string().optional(),
  harness: z.string().optional(),
  write: z.boolean(),
  perHour: z.number().min(1, `perHour must be at least 1. A person can run ${SET} perHour 20\`.`),
  dryRun: z.boolean(),
});

export type Setup = z.infer<typeof schema>;

/** The settings, if they are enough to listen with. */
export function readSetup(): Setup {
  const { data, error } = schema.safeParse(settings);
  if (data) return data;
  throw new Unavailable(error.issues.map(({ message }) => message).join("\n"));
}

function isFolder(path: string): boolean {
  return isAbsolute(path) && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}
