import type { Token } from "markdown-it";
import { cloneElement, createElement, isValidElement, memo, type ReactNode, useState } from "react";
import { type Block, parseMarkdown } from "./blocks.ts";
import { CopyButton } from "./button.tsx";
import { Code } from "./code.tsx";

/** Blocks are drawn in groups, so that React and the browser pass over the finished part of a long reply. */
const GROUP_SIZE = 50;
const STYLES: Record<string, string> = {
  blockquote: "space-y-3 border-l-2 pl-4 text-muted",
  ul: "list-disc space-y-1 pl-6 marker:text-muted",
  ol: "list-decimal space-y-1 pl-6 marker:text-muted",
  li: "space-y-1",
  strong: "font-semibold",
};

/** Builds elements from tokens and never from HTML, so markup in a reply stays text. Images become links. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const [parsed, setParsed] = useState(() => parseMarkdown(text));
  if (parsed.text !== text) setParsed(parseMarkdown(text, parsed));
  const groups = Array.from({ length: Math.ceil(parsed.blocks.length / GROUP_SIZE) }, (_, key) =>
    createElement(Group, { key, blocks: parsed.blocks.slice(key * GROUP_SIZE, (key + 1) * GROUP_SIZE) }),
  );
  return <div className="wrap-break-word space-y-3">{groups}</div>;
});

const Group = memo(
  ({ blocks }: { blocks: Block[] }) => (
    <div className="isolate space-y-3">{blocks.map((block, key) => createElement(Drawn, { key, ...block }))}</div>
  ),
  // A block is read again only together with all after it.
  (before, after) => before.blocks.at(-1) === after.blocks.at(-1),
);

/** A block past the limits is not wrapped either, which takes seconds for one long word. */
const Drawn = memo(function Drawn({ source, tokens }: Block) {
  return tokens ? elementsOf(tokens.values()) : <CodeBlock text={source.trim()} />;
});

/** Takes tokens up to the one that closes the element around them. */
function elementsOf(tokens: Iterator<Token>): ReactNode[] {
  const elements: ReactNode[] = [];
  for (let token: Token | undefined = tokens.next().value; token && token.nesting >= 0; token = tokens.next().value) {
    const element = token.nesting > 0 ? around(token, elementsOf(tokens)) : alone(token);
    elements.push(isValidElement(element) ? cloneElement(element, { key: elements.length }) : element);
  }
  return elements;
}

function around(token: Token, inside: ReactNode): ReactNode {
  const { type, tag, hidden } = token;
  if (hidden) return inside;
  switch (type) {
    case "link_open":
      return link(`${token.attrGet("href")}`, inside);
    case "heading_open": {
      // The task's title is the page's first level.
      const level = Math.min(Number(tag[1]) + 1, 6);
      return createElement(`h${level}`, { className: `pt-2 font-semibold ${level <= 3 ? "text-lg" : ""}` }, inside);
    }
    case "table_open":
      return (
        <div tabIndex={0} className="overflow-x-auto text-sm">
          <table>{inside}</table>
        </div>
      );
    case "th_open":
    case "td_open": {
      const textAlign = /center|right/.exec(`${token.attrGet("style")}`)?.[0] ?? "left";
      return createElement(tag, { className: "border-b px-3 py-1.5", style: { textAlign } }, inside);
    }
    default:
      return createElement(tag, { className: STYLES[tag], start: token.attrGet("start") }, inside);
  }
}

function alone(token: Token): ReactNode {
  const { type, tag, content, children } = token;
  switch (type) {
    case "inline":
      return elementsOf((children ?? []).values());
    case "fence":
    case "code_block":
      return <CodeBlock text={content.replace(/\n$/, "")} language={/\S+/.exec(token.info)?.[0]} />;
    case "code_inline":
      return <code className="rounded bg-fill px-1 py-0.5 text-[0.85em]">{content}</code>;
    case "image":
      return link(`${token.attrGet("src")}`, `[image: ${content || token.attrGet("src")}]`);
    default:
      // A rule, a line break or text.
      return tag ? createElement(tag) : content;
  }
}

function link(href: string, label: ReactNode): ReactNode {
  if (!/^(?:https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{label}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer" className="text-accent underline underline-offset-2">
      {label}
    </a>
  );
}

function CodeBlock({ text, language }: { text: string; language?: string | undefined }) {
  return (
    <div className="overflow-hidden rounded-lg border">
      <div className="flex items-center justify-between border-b bg-panel pl-3 text-muted text-xs">
        <span className="truncate">{language}</span>
        <CopyButton text={text} label="Copy code" />
      </div>
      <Code text={text} language={language} />
    </div>
  );
}
