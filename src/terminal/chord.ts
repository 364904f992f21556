import { RelayError } from "../system/errors.ts";
import { type Chord, decodeKey, isChord, KEY_CODES, LAST_CODE_POINT, MODIFIERS } from "./keys.ts";
import { CSI, ESC, toBytes } from "./sequences.ts";

const { shift: SHIFT, alt: ALT, ctrl: CTRL, super: SUPER } = MODIFIERS;
const MODIFIER_BITS = new Map<string, number>(
  Object.entries({ ...MODIFIERS, control: CTRL, option: ALT, opt: ALT, cmd: SUPER, command: SUPER }),
);

/** The modifiers as keys of their own, in the kitty protocol's order. */
const FIRST_MODIFIER_KEY = 57441;
const MODIFIER_KEYS = ["left", "right"]
  .flatMap((side) => ["shift", "control", "alt", "super", "hyper", "meta"].map((name) => side + name))
  .concat("isolevel3shift", "isolevel5shift");
const CODES = new Map([
  ...KEY_CODES,
  ...MODIFIER_KEYS.map((name, index) => [name, FIRST_MODIFIER_KEY + index] as const),
]);

const ALIASES = new Map(
  Object.entries({
    enter: "return",
    esc: "escape",
    plus: "+",
    minus: "-",
    del: "delete",
    ins: "insert",
    pgup: "pageup",
    pgdown: "pagedown",
    pgdn: "pagedown",
    kpplus: "kpadd",
    kpminus: "kpsubtract",
    clear: "kpbegin",
    medianext: "mediatracknext",
    mediaprevious: "mediatrackprevious",
    mediaprev: "mediatrackprevious",
    volumedown: "lowervolume",
    volumeup: "raisevolume",
    volumemute: "mutevolume",
    mute: "mutevolume",
    leftctrl: "leftcontrol",
    rightctrl: "rightcontrol",
  }),
);
/** The named keys that every terminal reports, with Shift, Alt and Ctrl too. */
const COMMON_KEY = /^(?:insert|delete|left|right|up|down|pageup|pagedown|home|end|f[1-9]|f1[0-2])$/;

/** The kitty protocol tells the keypad's Enter from the main one. Programs do not. */
export const ENTER_KEYS = ["return", "kpenter"].map(parseChord);

/** Reads a chord as people write one: `ctrl+q`, `Shift+Return`, `alt++`, `KeyCode:57441`. */
export function parseChord(text: string): Chord {
  const [, prefix = "", last = ""] = /^((?:[^+]+\+)*)(.*)$/s.exec(text.trim().toLowerCase()) ?? [];
  const words = [...prefix.split("+").slice(0, -1), last].map((word) => word.trim());
  const [key, extra] = words.filter((word) => !MODIFIER_BITS.has(word));
  if (extra) refuse(text, `"${key}" is not a modifier`);
  if (!key || !last) refuse(text, "it names no key");
  const code = codeOf(key) ?? refuse(text, `"${key}" is not a key`);
  // A terminal reports a modifier key with its own modifier already down.
  const own = key.replace(/^(?:left|right)[\s_-]?/, "");
  return { code, modifiers: [...words, own].reduce((all, word) => all | (MODIFIER_BITS.get(word) ?? 0), 0) };
}

/** As it is shown to people: `Ctrl+Q`. `parseChord` reads it back. */
export function describeChord({ code, modifiers }: Chord): string {
  const order = ["ctrl", "alt", "shift", "super", "hyper", "meta"] as const;
  const character = String.fromCodePoint(code);
  const key = nameOf(code) ?? (isPrintable(character) ? character : `KeyCode:${code}`);
  return [...order.filter((modifier) => modifiers & MODIFIERS[modifier]), key]
    .map((word) => word.replace(/^[a-z]/, (letter) => letter.toUpperCase()))
    .join("+");
}

/** What the user should know before taking this chord away from the harnesses. */
export function caveatOf(chord: Chord): string | undefined {
  const label = describeChord(chord);
  if (!isReportedEverywhere(chord)) return `${label} needs a terminal with the kitty keyboard protocol.`;
  const isTyping = (chord.modifiers & ~SHIFT) === 0 && !/^f\d/.test(nameOf(chord.code) ?? "");
  const isVital = /^Ctrl\+(?:[CDHJZ]|Backspace)$/.test(label);
  return isTyping || isVital ? `${label} is part of ordinary typing, and no harness will get it any more.` : undefined;
}

function isReportedEverywhere(chord: Chord): boolean {
  if (COMMON_KEY.test(nameOf(chord.code) ?? "")) return chord.modifiers < SUPER;
  const character = String.fromCodePoint(chord.code);
  if (/\p{Co}/u.test(character)) return false;
  const controls = Array.from({ length: 32 }, (_, code) => String.fromCharCode(code));
  const legacy = [character, character.toUpperCase(), ...controls, `${CSI}Z`].flatMap((text) => [text, ESC + text]);
  return legacy.some((text) => isChord(decodeKey(toBytes(text)), chord));
}

function nameOf(code: number): string | undefined {
  return CODES.entries().find(([, other]) => other === code)?.[0];
}

function codeOf(word: string): number | undefined {
  const name = isPrintable(word) ? word : word.replace(/^arrow|(?<=.)[\s_-](?=.)/g, "").replace(/^numpad/, "kp");
  const key = ALIASES.get(name) ?? name.normalize();
  if (isPrintable(key)) return key.codePointAt(0);
  const number = Number(/^keycode:(\d+)$/.exec(key)?.[1]);
  return number > 0 && number <= LAST_CODE_POINT ? number : CODES.get(key);
}

function isPrintable(key: string): boolean {
  return /^[^\p{C}\s]$/u.test(key);
}

function refuse(text: string, cause: string): never {
  throw new RelayError(`"${text}" is not a key chord: ${cause}.`, "Write one such as ctrl+g, alt+return or f7.");
}
