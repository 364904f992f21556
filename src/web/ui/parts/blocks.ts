import markdownIt, { type Env, type Token } from "markdown-it";

/** Drawing deeper nesting would overflow a stack, and take the whole page with it. A level of a list counts twice. */
const MOST_LEVELS = 60;
/** One paragraph, list or table that is longer could hold enough elements to stall the page. */
const MOST_FORMATTED = 100_000;

const parser = markdownIt({ linkify: true });
// Whoever draws a link decides whether it may be followed.
parser.validateLink = () => true;
parser.core.ruler.before("inline", "skip-long", ({ tokens }) => {
  for (const token of tokens) if (token.type === "inline" && token.content.length > MOST_FORMATTED) token.content = "";
});
parser.core.ruler.before("inline", "checkboxes", ({ tokens }) => {
  for (const [index, token] of tokens.entries()) {
    if (token.type !== "inline" || tokens[index - 2]?.type !== "list_item_open") continue;
    token.content = token.content.replace(/^\[([ xX])\] /, (_, mark) => (mark === " " ? "☐ " : "☑ "));
  }
});

/** Markdown as its outermost blocks, whose sources add up to its text. */
export interface Parsed {
  text: string;
  blocks: Block[];
  /** A link's definition can change any block. */
  hasDefinitions: boolean;
}

export interface Block {
  source: string;
  /** None for a block that is past the limits. */
  tokens: Token[] | undefined;
}

/**
 * Given the result for the start of the text, it reads only the last two blocks again. The last but one can still
 * change, as when the `2` after a list becomes `2. item`.
 */
export function parseMarkdown(text: string, before?: Parsed): Parsed {
  const kept = before && !before.hasDefinitions && text.startsWith(before.text) ? before.blocks.slice(0, -2) : [];
  const rest = text.slice(kept.reduce((length, { source }) => length + source.length, 0));
  const env: Env = {};
  const tokens = parser.parse(rest, env);
  const hasDefinitions = env.references !== undefined;
  if (hasDefinitions && kept.length > 0) return parseMarkdown(text);
  return { text, blocks: [...kept, ...blocksOf(rest, tokens)], hasDefinitions };
}

function blocksOf(text: string, tokens: Token[]): Block[] {
  const lines = text.match(/[^\r\n]*(?:\r\n?|\n|$)/g) ?? [];
  const starts = tokens.flatMap(({ level, map }, index) => (level === 0 && map ? { index, line: map[0] } : []));
  return starts.map(({ index, line }, position) => {
    const next = starts[position + 1];
    const source = lines.slice(position === 0 ? 0 : line, next?.line).join("");
    const own = tokens.slice(index, next?.index);
    // Code is one token, however long.
    const isWithinLimits = own.length === 1 || (source.length <= MOST_FORMATTED && own.every(isShallow));
    return { source, tokens: isWithinLimits ? own : undefined };
  });
}

function isShallow({ level, children }: Token): boolean {
  return level < MOST_LEVELS && (children ?? []).every(isShallow);
}
