import type { Activity } from "./activity.ts";

export interface Outgoing {
  /** An HTTP method, or MESSAGE for a socket's. */
  method: string;
  url: string;
  body: string;
  isNavigation: boolean;
  referrer?: string | undefined;
}

const READING_METHODS = ["GET", "HEAD", "OPTIONS"];
/** Shorter text turns up in addresses by chance. */
const TELLING_LENGTH = 4;

/**
 * Whether a request needs a person's yes, or `undefined` while the page has not said what caused it. This looks at the
 * request alone, never at the control behind it.
 */
export function isSubmission({ method, url, body, isNavigation }: Outgoing, activity: Activity): boolean | undefined {
  if (!activity.isAgents) return false;
  // A page keeps its sockets alive with messages of its own.
  if (method === "MESSAGE") return activity.isRecent || carriesEntry(body, activity);
  if (!READING_METHODS.includes(method)) return true;
  const { pathname, search, searchParams } = new URL(url);
  const isEntry = ([key, value]: [string, string]) =>
    activity.entries.some(({ name, values }) => name === key || values.includes(value));
  if ([...searchParams].some(isEntry) || carriesEntry(pathname + search, activity)) return true;
  // A form's address always has a query, if only an empty one.
  return isNavigation && url.includes("?") && activity.navigations.get(url);
}

function carriesEntry(text: string, { entries }: Activity): boolean {
  const telling = entries.flatMap(({ values }) => values).filter(({ length }) => length >= TELLING_LENGTH);
  return telling.flatMap(spellings).some((spelling) => text.includes(spelling));
}

/** A value as it appears in plain text, an address, a form's body and JSON. */
export function spellings(value: string): string[] {
  const formEncoded = new URLSearchParams({ v: value }).toString().slice(2);
  return [value, encodeURIComponent(value.toWellFormed()), formEncoded, JSON.stringify(value).slice(1, -1)];
}
