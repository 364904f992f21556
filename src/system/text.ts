/** Enough to hold the longest emoji sequence, so that only the text around a cut needs segmenting. */
const CHARACTER_REACH = 64;

/** One line of at most `length` code units, for a title or an excerpt. */
export function shorten(text: string, length: number): string {
  const line = text
    .trimStart()
    .slice(0, length * 4)
    .replace(/\s+/g, " ")
    .trimEnd();
  return line.length <= length ? line : `${line.slice(0, characterStart(line, length - 1)).trimEnd()}…`;
}

/** Where the character, as a reader sees one, at `index` begins. */
export function characterStart(text: string, index: number): number {
  const from = Math.max(0, index - CHARACTER_REACH);
  const around = text.slice(from, index + 2);
  // Plain ASCII is common, and spares the memory that the segmenter's tables take.
  if (/^[\n -~]*$/.test(around)) return index;
  return from + (new Intl.Segmenter().segment(around).containing(index - from)?.index ?? index - from);
}

/** Stored and foreign text must not reach a terminal as commands. Line breaks and tabs stay. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]/gu, "\ufffd");
}

export function counted(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}
