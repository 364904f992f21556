import { timingSafeEqual } from "node:crypto";
import { Rejection } from "./http.ts";

/** A link lies about in a terminal's scrollback and a browser's arguments. */
const LINK_LIFETIME_MS = 10 * 60_000;
const NEW_LINK = "Press Enter where `relay web` runs, and open the new link.";

/**
 * Who may use this server. The secret travels in a header, since a cookie would also go to every other port of the
 * same host.
 */
export class Access {
  private readonly secret = randomText();
  private readonly expiries = new Map<string, number>();

  newToken(): string {
    const token = randomText();
    this.expiries.set(token, Date.now() + LINK_LIFETIME_MS);
    return token;
  }

  /** Gives the secret for a token, once. */
  exchange(token: string): string {
    const expiry = this.expiries.get(token) ?? 0;
    this.expiries.delete(token);
    if (expiry > Date.now()) return this.secret;
    throw new Rejection(401, "This link has been used, or is more than ten minutes old.", NEW_LINK);
  }

  requireSecret({ headers }: Request): void {
    const given = Buffer.from(headers.get("Authorization") ?? "");
    const expected = Buffer.from(`Bearer ${this.secret}`);
    if (given.length === expected.length && timingSafeEqual(given, expected)) return;
    throw new Rejection(401, "This browser has not been let in.", NEW_LINK);
  }
}

/** Another site can point its own name at this address, or send requests from its page. A tunnel may change the port. */
export function requireOwnOrigin({ headers }: Request): void {
  const host = headers.get("Host") ?? "";
  const origin = headers.get("Origin") ?? `http://${host}`;
  if (/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) && origin === `http://${host}`) return;
  throw new Rejection(403, "This request comes from another site.", "Open the link that `relay web` printed.");
}

function randomText(): string {
  return crypto.getRandomValues(new Uint8Array(24)).toHex();
}
