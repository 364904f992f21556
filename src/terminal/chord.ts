import { RelayError } from "../system/errors.ts";
import { type Chord, KEY_CODES, MODIFIERS } from "./keys.ts";

const MODIFIER_BITS = new Map<string, number>([
  ...Object.entries(MODIFIERS),
  ...Object.entries({ control: MODIFIERS.ctrl, option: MODIFIERS.alt, cmd: MODIFIERS.super, command: MODIFIERS.super }),
]);
const ALIASES = new Map(Object.entries({ enter: "return", esc: "escape", plus: "+" }));
const LAST_CODE_POINT = 0x10ffff;

/** Reads a chord as people write one: `ctrl+q`, `Shift+Return`, `alt++`, `KeyCode:57441`. */
export function parseChord(text: string): Chord {
  const [, prefix = "", key = ""] = /^((?:[^+]+\+)*)(.*)$/s.exec(text.trim().toLowerCase()) ?? [];
  const names = prefix.split("+").slice(0, -1);
  const bits = names.map((name) => MODIFIER_BITS.get(name.trim()) ?? refuse(text, `"${name}" is not a modifier`));
  const code = codeOf(key.trim()) ?? refuse(text, key ? `"${key}" is not a key` : "it names no key");
  return { code, modifiers: bits.reduce((all, bit) => all | bit, 0) };
}

/** As it is shown to people: `Ctrl+Q`. `parseChord` reads it back. */
export function describeChord({ code, modifiers }: Chord): string {
  const order = ["ctrl", "alt", "shift", "super", "hyper", "meta"] as const;
  const character = String.fromCodePoint(code);
  const name = KEY_CODES.entries().find(([, other]) => other === code)?.[0];
  const key = name ?? (isPrintable(character) ? character : `KeyCode:${code}`);
  return [...order.filter((modifier) => modifiers & MODIFIERS[modifier]), key]
    .map((word) => word.replace(/^[a-z]/, (letter) => letter.toUpperCase()))
    .join("+");
}

function codeOf(word: string): number | undefined {
  const key = ALIASES.get(word) ?? word.normalize();
  if (isPrintable(key)) return key.codePointAt(0);
  const number = Number(/^keycode:(\d+)$/.exec(key)?.[1]);
  return number > 0 && number <= LAST_CODE_POINT ? number : KEY_CODES.get(key.replace(/[_-]/g, ""));
}

function isPrintable(key: string): boolean {
  return /^[^\p{C}\s]$/u.test(key);
}

function refuse(text: string, cause: string): never {
  throw new RelayError(`"${text}" is not a key chord: ${cause}.`, "Write one such as ctrl+g, alt+return or f7.");
}
