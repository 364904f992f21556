import type { SessionSummary } from "../harness/harness.ts";
import type { HarnessEntry } from "../harness/registry.ts";
import { messageOf } from "../system/errors.ts";

/** The harnesses' own sessions, of one directory or of all, newest first. One that cannot be read hides no other. */
export async function nativeSessions(
  entries: readonly HarnessEntry[],
  directory: string | undefined,
  onProblem: (problem: string) => void,
): Promise<(SessionSummary & { harness: string })[]> {
  const lists = entries.map(async ({ name, load }) => {
    try {
      const sessions = await (await load()).harness.sessions(directory);
      return sessions.map((session) => ({ harness: name, ...session }));
    } catch (error) {
      onProblem(messageOf(error));
      return [];
    }
  });
  return (await Promise.all(lists)).flat().sort((a, b) => b.updatedAt - a.updatedAt);
}
