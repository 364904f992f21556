import { Database } from "bun:sqlite";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { plainAddress } from "../shared/chat-db.ts";

export interface Contact {
  name: string;
  addresses: string[];
}

const FOLDER = join(homedir(), "Library/Application Support/AddressBook");
/** One for this Mac, and one for each account. */
const BOOKS = new Bun.Glob("**/AddressBook-v*.abcddb");

const entry = z.object({ name: z.string(), address: z.string() });
const ENTRIES = `
  SELECT coalesce(nullif(trim(coalesce(ZFIRSTNAME, '') || ' ' || coalesce(ZLASTNAME, '')), ''), ZORGANIZATION) AS name, address
  FROM ZABCDRECORD JOIN (
    SELECT ZOWNER AS owner, ZFULLNUMBER AS address FROM ZABCDPHONENUMBER
    UNION ALL SELECT ZOWNER, ZADDRESS FROM ZABCDEMAILADDRESS
  ) ON owner = Z_PK
  WHERE name IS NOT NULL AND address IS NOT NULL`;

/** The Contacts application's people. Messages itself knows only addresses. */
export class Contacts {
  readonly all: Contact[];
  private readonly names: Map<string, string>;

  constructor() {
    const entries = readBooks();
    this.names = new Map(entries.map(({ name, address }) => [keyOf(address), name]));
    this.all = [...Map.groupBy(entries, ({ name }) => name)].map(([name, own]) => ({
      name,
      addresses: [...new Set(own.map(({ address }) => plainAddress(address)))],
    }));
  }

  nameOf(address: string): string | undefined {
    return this.names.get(keyOf(address));
  }

  /** `Name <address>`, or the address alone. */
  label(address: string): string {
    const name = this.nameOf(address);
    return name ? `${name} <${address}>` : address;
  }
}

/** Whether any of the texts holds the query, whatever its case or, for a phone number, its punctuation. */
export function fits(query: string, texts: string[]): boolean {
  const forms = [query.toLowerCase(), plainAddress(query) || query];
  return texts.some((text) => forms.some((form) => text.toLowerCase().includes(form)));
}

/** People save numbers without a country code, or with a trunk prefix. Good for a label, never for a permission. */
function keyOf(address: string): string {
  return address.includes("@") ? plainAddress(address) : plainAddress(address).slice(-9);
}

function readBooks(): z.infer<typeof entry>[] {
  try {
    return [...BOOKS.scanSync({ cwd: FOLDER, absolute: true })].flatMap((path) => {
      using db = new Database(path, { readonly: true });
      return z.array(entry).parse(db.query(ENTRIES).all());
    });
  } catch (error) {
    console.error(`Contacts cannot be read, so addresses go without names: ${error}`);
    return [];
  }
}
