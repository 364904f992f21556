import type { Needs } from "../manifest.ts";

/** What a sandbox lets through, in real paths. */
export interface Policy extends Pick<Needs, "read" | "write" | "ports" | "desktop" | "appleEvents"> {
  /** Relay's own folders, which hold every grant and secret. They stay shut inside a granted path too. */
  hidden: string[];
  /** The adapter's code and its own folders, which lie in the hidden ones. */
  own: { read: string[]; write: string[] };
}
