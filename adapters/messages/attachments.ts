import type { Database } from "bun:sqlite";
import { homedir } from "node:os";
import { basename } from "node:path";
import type { ResourceLink } from "@modelcontextprotocol/server";
import { saveArtifact, Unavailable } from "relay/adapter";
import * as z from "zod";

const attachment = z.object({
  id: z.number(),
  name: z.string().nullable(),
  type: z.string().nullable(),
  bytes: z.number().nullable(),
});

export function attachmentsOf(db: Database, message: number): z.infer<typeof attachment>[] {
  const query = db.query(`
    SELECT a.ROWID AS id, a.transfer_name AS name, a.mime_type AS type, a.total_bytes AS bytes
    FROM message_attachment_join j JOIN attachment a ON a.ROWID = j.attachment_id WHERE j.message_id = ?`);
  return z.array(attachment).parse(query.all(message));
}

/** With no id, the newest. */
export async function saveAttachment(db: Database, id: number | undefined): Promise<ResourceLink> {
  const row = db
    .query<{ filename: string | null }, [number | null]>(
      "SELECT filename FROM attachment WHERE ROWID = coalesce(?, (SELECT max(ROWID) FROM attachment))",
    )
    .get(id ?? null);
  if (!row && id !== undefined) throw new Error(`There is no attachment ${id}. Use an id that \`read\` gave.`);
  const path = row?.filename?.replace(/^~/, homedir());
  if (path && (await Bun.file(path).exists())) return saveArtifact(basename(path), Bun.file(path));
  throw new Unavailable("That attachment is not on this Mac. A person can download it by opening it in Messages.");
}
