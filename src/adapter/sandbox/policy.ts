import type { Needs } from "../manifest.ts";
import type { Grants } from "./paths.ts";

/** What a sandbox lets through. */
export interface Policy extends Pick<Needs, "ports" | "desktop" | "appleEvents"> {
  read: Grants;
  write: Grants;
  /** Relay's data folder, which holds every grant and secret. It stays shut inside a granted path too. */
  hidden: string[];
  /** The adapter's code and its own folders, some of which lie in the hidden one. */
  own: { read: string[]; write: string[] };
}
