import type { Tab } from "./tab.ts";

const MOVES = ["back", "forward", "reload"];

/** To an address, or by one of the `MOVES`. */
export async function navigate({ session, activity }: Tab, destination: string): Promise<void> {
  if (!MOVES.includes(destination)) {
    const url = new URL(destination).href;
    activity.noteNavigation(url, false);
    const { errorText, isDownload } = await session.send("Page.navigate", { url });
    if (errorText && !isDownload) throw new Error(`${url} did not load: ${errorText}.`);
    return;
  }
  const { entries, currentIndex } = await session.send("Page.getNavigationHistory");
  const entry = entries[currentIndex + (destination === "back" ? -1 : destination === "forward" ? 1 : 0)];
  if (!entry) throw new Error(`There is no page to go ${destination} to.`);
  if (entry.url !== "about:blank" && !isDestination(entry.url)) {
    throw new Error("That would lead to something other than a web page. Give an http or https URL.");
  }
  if (destination === "reload") await session.send("Page.reload");
  else await session.send("Page.navigateToHistoryEntry", { entryId: entry.id });
}

/** Other schemes would read the user's files, change Chrome's settings or run a script of the agent's. */
export function isDestination(text: string): boolean {
  return MOVES.includes(text) || /^https?:$/.test(URL.parse(text)?.protocol ?? "");
}
