import { decodeHTMLStrict } from "entities/decode";
import { Lexer, type MarkedToken, type Token, type Tokens, type TokensList } from "marked";
import { createElement, Fragment, memo, type ReactNode } from "react";
import { CopyButton } from "./button.tsx";
import { Code } from "./code.tsx";

/** In objects and arrays, of which a level of a list takes four. */
const MOST_NESTED = 200;

/** Builds elements from tokens and never from HTML, so markup in a reply stays text. Images become links. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const tokens = tokensOf(text);
  if (!tokens) return <p className="wrap-anywhere whitespace-pre-wrap">{text}</p>;
  const blocks = tokens.map((token) => createElement(Block, { token }));
  // A link's definition changes the blocks before it.
  const key = JSON.stringify(tokens.links);
  return createElement("div", { key, className: "wrap-break-word space-y-3" }, ...blocks);
});

/** Nothing for text that nests deeply enough to overflow a stack, which would take the whole page with it. */
function tokensOf(text: string): TokensList | undefined {
  try {
    const tokens = Lexer.lex(text);
    return nestsWithin(MOST_NESTED, tokens) ? tokens : undefined;
  } catch {
    return undefined;
  }
}

function nestsWithin(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || !value) return true;
  return depth > 0 && Object.values(value).every((inner) => nestsWithin(depth - 1, inner));
}

/** While a reply streams, only its last block changes. */
const Block = memo(
  ({ token }: { token: Token }) => render(token),
  (before, after) => before.token.raw === after.token.raw,
);

function render(given: Token): ReactNode {
  // `Token` is wider only for the sake of extensions, and there are none.
  const token = given as MarkedToken;
  switch (token.type) {
    case "paragraph":
      return <p className="whitespace-pre-line">{all(token.tokens)}</p>;
    case "heading": {
      const className = `pt-2 font-semibold ${token.depth <= 2 ? "text-lg" : ""}`;
      return createElement(`h${Math.min(token.depth + 1, 6)}`, { className }, all(token.tokens));
    }
    case "code":
      return <CodeBlock {...token} />;
    case "blockquote":
      return <blockquote className="space-y-3 border-l-2 pl-4 text-muted">{all(token.tokens)}</blockquote>;
    case "list": {
      const className = `space-y-1 pl-6 marker:text-muted ${token.ordered ? "list-decimal" : "list-disc"}`;
      return createElement(
        token.ordered ? "ol" : "ul",
        { className, start: token.start || undefined },
        all(token.items),
      );
    }
    case "list_item":
      return <li className="space-y-1">{all(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return <Table {...token} />;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong className="font-semibold">{all(token.tokens)}</strong>;
    case "em":
    case "del":
      return createElement(token.type, null, all(token.tokens));
    case "codespan":
      return <code className="rounded bg-fill px-1 py-0.5 text-[0.85em]">{token.text}</code>;
    case "link":
      return link(token.href, all(token.tokens));
    case "image":
      return link(token.href, `[image: ${token.text || token.href}]`);
    case "text":
      return token.tokens ? all(token.tokens) : decodeHTMLStrict(token.raw);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p className="whitespace-pre-wrap">{token.raw}</p> : token.raw;
    default:
      return null;
  }
}

function all(tokens: Token[]): ReactNode {
  return createElement(Fragment, null, ...tokens.map(render));
}

function link(href: string, label: ReactNode): ReactNode {
  if (!/^(?:https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{label}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer" className="text-accent underline underline-offset-2">
      {label}
    </a>
  );
}

function CodeBlock({ text, lang = "" }: Tokens.Code) {
  const [language] = lang.split(/\s/);
  return (
    <div className="overflow-hidden rounded-lg border">
      <div className="flex items-center justify-between border-b bg-panel pl-3 text-muted text-xs">
        <span>{language}</span>
        <CopyButton text={text} label="Copy code" />
      </div>
      <Code text={text} language={language} />
    </div>
  );
}

function Table({ header, rows }: Tokens.Table) {
  const cell = ({ header, align, tokens }: Tokens.TableCell) =>
    createElement(
      header ? "th" : "td",
      { className: "border-b px-3 py-1.5", style: { textAlign: align ?? "left" } },
      all(tokens),
    );
  const row = (cells: Tokens.TableCell[]) => createElement("tr", null, ...cells.map(cell));
  return (
    <div tabIndex={0} className="overflow-x-auto text-sm">
      <table>
        <thead>{row(header)}</thead>
        {createElement("tbody", null, ...rows.map(row))}
      </table>
    </div>
  );
}
