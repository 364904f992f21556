/** Where one `"key": value` of the outermost object stands in a JSON text. */
export interface Member {
  key: string;
  start: number;
  valueStart: number;
  end: number;
  /** The comma that follows it. */
  comma?: number;
}

/** A comment, a string even if it is left open, a bracket or separator, or any other word. */
const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'|[{}[\]:,]|[^\s{}[\]:,"/]+|\S/g;

export function tokensOf(text: string): RegExpExecArray[] {
  return [...text.matchAll(TOKEN)].filter(([token]) => !/^\/[/*]/.test(token));
}

/** Finds the members in a text that may have comments or mistakes, so that one can change while the rest stays. */
export function membersOf(text: string): Member[] {
  const tokens = tokensOf(text);
  const members: Member[] = [];
  let depth = 0;
  for (const [position, { 0: token, index }] of tokens.entries()) {
    if (token === "}" || token === "]") depth--;
    const member = members.at(-1);
    const colon = tokens[position + 1];
    if (depth === 1 && colon?.[0] === ":") {
      const valueStart = tokens[position + 2]?.index ?? text.length;
      members.push({ key: token.replace(/["']/g, ""), start: index, valueStart, end: colon.index });
    } else if (member && depth === 1 && token === ",") member.comma = index;
    else if (member && depth > 0) member.end = index + token.length;
    if (token === "{" || token === "[") depth++;
  }
  return members;
}
