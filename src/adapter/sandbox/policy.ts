import type { Needs } from "../manifest.ts";

/** What a sandbox lets through, in real paths. */
export interface Policy extends Pick<Needs, "read" | "write" | "ports" | "desktop" | "appleEvents"> {
  /** Relay's data folder, which holds every grant and secret. It stays shut inside a granted path too. */
  hidden: string[];
  /** The adapter's code and its own folders, some of which lie in the hidden one. */
  own: { read: string[]; write: string[] };
}
