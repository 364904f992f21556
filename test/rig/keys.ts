import type { Modes } from "./emulator.ts";

const MODIFIERS: Record<string, number> = { shift: 1, alt: 2, ctrl: 4, super: 8 };
const SHIFT = 1;
const ALT = 2;
const CTRL = 4;

const KITTY_DISAMBIGUATE = 1;
const KITTY_EVENT_TYPES = 2;
const KITTY_ALL_KEYS = 8;

const CHARACTERS: Record<string, string> = { enter: "\r", tab: "\t", escape: "\x1b", backspace: "\x7f", space: " " };
const CURSOR_KEYS: Record<string, string> = { up: "A", down: "B", right: "C", left: "D", end: "F", home: "H" };
const FIRST_FUNCTION_KEYS: Record<string, string> = { f1: "P", f2: "Q", f3: "R", f4: "S" };
// biome-ignore format: a table
const TILDE_KEYS: Record<string, number> = {
  insert: 2, delete: 3, pageup: 5, pagedown: 6,
  f1: 11, f2: 12, f3: 13, f4: 14, f5: 15, f6: 17, f7: 18, f8: 19, f9: 20, f10: 21, f11: 23, f12: 24,
};

/** What a terminal in these modes sends when a chord such as `ctrl+q` is pressed and released. */
export function encodeKey(chord: string, modes: Modes): string {
  const names = chord.split(/\+(?=.)/);
  const key = names.pop() ?? "";
  const bits = names.reduce((sum, name) => sum | (MODIFIERS[name] ?? unknown(chord)), 0);
  const character = CHARACTERS[key] ?? ([...key].length === 1 ? key : undefined);
  if (character === undefined) return functionalKey(key, bits, modes) ?? unknown(chord);
  if (modes.kittyFlags & (KITTY_DISAMBIGUATE | KITTY_ALL_KEYS)) return kittyKey(character, bits, modes.kittyFlags);
  if (modes.modifyOtherKeys === 2 && bits > SHIFT) return `\x1b[27;${bits + 1};${character.codePointAt(0)}~`;
  return legacyKey(character, bits);
}

function functionalKey(key: string, bits: number, modes: Modes): string | undefined {
  // The kitty protocol moves F3 off `CSI R`, which is also the cursor position report.
  const letter = modes.kittyFlags && key === "f3" ? undefined : (CURSOR_KEYS[key] ?? FIRST_FUNCTION_KEYS[key]);
  const number = letter ? 1 : TILDE_KEYS[key];
  if (number === undefined) return undefined;
  const final = letter ?? "~";
  const release = releaseOf(number, bits, final, modes.kittyFlags);
  if (bits) return `\x1b[${number};${bits + 1}${final}${release}`;
  if (!letter) return `\x1b[${number}~${release}`;
  const usesSs3 = !modes.kittyFlags && (key in FIRST_FUNCTION_KEYS || modes.applicationCursorKeys);
  return `\x1b${usesSs3 ? "O" : "["}${letter}${release}`;
}

function kittyKey(character: string, bits: number, flags: number): string {
  const code = character.codePointAt(0) ?? 0;
  const release = releaseOf(code, bits, "u", flags);
  if (!(flags & KITTY_ALL_KEYS)) {
    // Enter, Tab and Backspace stay as they were, so that a shell is usable after a crash.
    if ("\r\t\x7f".includes(character) && !bits) return character;
    if (code >= 0x20 && code !== 0x7f && bits <= SHIFT) return legacyKey(character, bits) + release;
  }
  return `\x1b[${code}${bits ? `;${bits + 1}` : ""}u${release}`;
}

function releaseOf(number: number, bits: number, final: string, flags: number): string {
  return flags & KITTY_EVENT_TYPES ? `\x1b[${number};${bits + 1}:3${final}` : "";
}

function legacyKey(character: string, bits: number): string {
  if (character === "\t" && bits === SHIFT) return "\x1b[Z";
  let text = bits & SHIFT ? character.toUpperCase() : character;
  if (bits & CTRL && /[ @-_a-z]/.test(character)) text = String.fromCharCode(character.charCodeAt(0) & 0x1f);
  return bits & ALT ? `\x1b${text}` : text;
}

function unknown(chord: string): never {
  throw new Error(`The rig cannot press "${chord}". Send its bytes with write().`);
}
