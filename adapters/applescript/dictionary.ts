import { bundlePathOf } from "./workspace.ts";

type Element = Bun.XML.Node;

const MAX_LENGTH = 40_000;
const ENTRIES = new Set(["command", "class", "class-extension", "enumeration", "record-type"]);
const MEMBERS = new Set(["direct-parameter", "parameter", "result", "property", "element", "enumerator"]);

/** An application's scripting definition as an outline. It comes from the bundle, since the `sdef` tool needs Xcode. */
export async function readDictionary(application: string, query: string, signal: AbortSignal): Promise<string> {
  const cwd = await bundlePathOf(application, signal);
  const files = await Array.fromAsync(new Bun.Glob("Contents/Resources/*.sdef").scan({ cwd, absolute: true }));
  if (files.length === 0) {
    throw new Error(
      `${cwd} holds no .sdef file. If it can be scripted, Script Editor's File > Open Dictionary shows how.`,
    );
  }
  const dictionaries = await Promise.all(files.map((path) => Bun.file(path).bytes()));
  const entries = dictionaries
    .flatMap((xml) => childrenOf(Bun.XML.parse(xml, { compact: false })))
    .flatMap(childrenOf)
    .filter(({ name }) => ENTRIES.has(name));
  const outline = entries
    .map((entry) => [entry, ...childrenOf(entry).filter(({ name }) => MEMBERS.has(name))].map(lineOf).join("\n  "))
    .filter((text) => text.toLowerCase().includes(query.toLowerCase()))
    .join("\n");
  if (outline && outline.length <= MAX_LENGTH) return outline;
  const reason = outline ? "That is too much to show whole" : "No entry holds that";
  return `${reason}. Give one of these as the query: ${entries.map(nameOf).join(", ")}`;
}

function lineOf(element: Element): string {
  const { type, inherits, optional, access, description } = element.attributes;
  const choices = childrenOf(element)
    .filter(({ name }) => name === "type")
    .map(({ attributes }) => (attributes.list === "yes" ? `list of ${attributes.type}` : attributes.type));
  const notes = [
    type ?? choices.join(" or "),
    inherits && `inherits ${inherits}`,
    optional === "yes" && "optional",
    access === "r" && "read-only",
  ].filter(Boolean);
  const words = [element.name, nameOf(element), notes.length > 0 && `(${notes.join(", ")})`];
  return words.filter(Boolean).join(" ") + (description ? `: ${description}` : "");
}

function nameOf({ attributes }: Element): string | undefined {
  return attributes.name ?? attributes.extends;
}

function childrenOf({ children }: Element): Element[] {
  return children.filter((child) => typeof child === "object" && "name" in child);
}
