import { type Bytes, ESC, toBytes, toText } from "./sequences.ts";

/** A key and its modifiers, both numbered as in the kitty keyboard protocol. Letters are lower case. */
export interface Chord {
  code: number;
  modifiers: number;
}

export interface KeyEvent {
  /** Every chord that the bytes can stand for, the plainest first. */
  chords: Chord[];
  action: "press" | "repeat" | "release";
  /** What it types, if anything. */
  text: Bytes;
}

export const MODIFIERS = { shift: 1, alt: 2, ctrl: 4, super: 8, hyper: 16, meta: 32 } as const;
const { shift: SHIFT, alt: ALT, ctrl: CTRL } = MODIFIERS;
/** Caps Lock and Num Lock come above these, and change no chord. */
const ALL_MODIFIERS = 63;
export const LAST_CODE_POINT = 0x10ffff;

const FIRST_FUNCTIONAL_KEY = 57348;
/** In the protocol's order, from `FIRST_FUNCTIONAL_KEY` up. */
const FUNCTIONAL_KEYS = [
  "insert delete left right up down pageup pagedown home end capslock scrolllock numlock printscreen pause menu",
  Array.from({ length: 35 }, (_, index) => `f${index + 1}`).join(" "),
  "kp0 kp1 kp2 kp3 kp4 kp5 kp6 kp7 kp8 kp9 kpdecimal kpdivide kpmultiply kpsubtract kpadd kpenter kpequal kpseparator",
  "kpleft kpright kpup kpdown kppageup kppagedown kphome kpend kpinsert kpdelete kpbegin",
  "mediaplay mediapause mediaplaypause mediareverse mediastop mediafastforward mediarewind",
  "mediatracknext mediatrackprevious mediarecord lowervolume raisevolume mutevolume",
].flatMap((names) => names.split(" "));

export const KEY_CODES = new Map<string, number>([
  ...Object.entries({ tab: 9, return: 13, escape: 27, space: 32, backspace: 127 }),
  ...FUNCTIONAL_KEYS.map((name, index): [string, number] => [name, FIRST_FUNCTIONAL_KEY + index]),
]);

/** By the last byte of `CSI 1 ; modifiers X` or `SS3 X`. The small letters and M and X are the application keypad. */
const LETTER_KEYS = table(
  "A:up B:down C:right D:left E:kpbegin F:end H:home P:f1 Q:f2 R:f3 S:f4 M:kpenter X:kpequal j:kpmultiply k:kpadd " +
    "l:kpseparator m:kpsubtract n:kpdecimal o:kpdivide p:kp0 q:kp1 r:kp2 s:kp3 t:kp4 u:kp5 v:kp6 w:kp7 x:kp8 y:kp9",
);
/** By the number in `CSI number ; modifiers ~`. */
const TILDE_KEYS = table(
  "1:home 2:insert 3:delete 4:end 5:pageup 6:pagedown 7:home 8:end 11:f1 12:f2 13:f3 14:f4 15:f5 17:f6 18:f7 19:f8 " +
    "20:f9 21:f10 23:f11 24:f12 25:f13 26:f14 28:f15 29:menu 31:f17 32:f18 33:f19 34:f20 57427:kpbegin",
);
/** The keys, besides the letters, that send a control character with Ctrl. 8 is Ctrl+H too. */
const CONTROL_KEYS: Record<number, string> = { 0: " 2@", 8: "h\x7f", 28: "\\4", 29: "]5", 30: "^6~", 31: "_7/" };

/** Reads one key in the legacy, kitty or xterm modified-key encoding. */
export function decodeKey(bytes: Bytes): KeyEvent {
  const [, parameters, final] = /^\x1b\[([\d:;]*)([~uZA-FHP-S])$/.exec(bytes) ?? [];
  if (parameters === undefined || !final) {
    return { chords: decodeLegacy(bytes), action: "press", text: /^[^\x00-\x1f\x7f]/.test(bytes) ? bytes : "" };
  }
  const [key = [], [state = 1, event] = [], extra = []] = parameters.split(";").map(numbers);
  const modifiers = (Math.max(state, 1) - 1) & ALL_MODIFIERS;
  const action = event === 2 ? "repeat" : event === 3 ? "release" : "press";
  const text = final === "u" && action !== "release" ? kittyText(key, modifiers, extra) : "";
  return { chords: decodeSequence(final, key, modifiers, extra), action, text };
}

/** Whether the key is any of these chords, going down, repeating or coming up. */
export function isChord(key: KeyEvent, ...wanted: Chord[]): boolean {
  return key.chords.some((one) =>
    wanted.some(({ code, modifiers }) => one.code === code && one.modifiers === modifiers),
  );
}

export function isPress(key: KeyEvent | undefined, ...wanted: Chord[]): boolean {
  return key !== undefined && key.action !== "release" && isChord(key, ...wanted);
}

function decodeSequence(final: string, key: number[], modifiers: number, [modifiedKey]: number[]): Chord[] {
  const [first = 0] = key;
  if (final === "u") return decodeKitty(key, modifiers);
  if (final === "Z") return [{ code: 9, modifiers: modifiers | SHIFT }];
  if (final !== "~") return first > 1 ? [] : chordOf(LETTER_KEYS.get(final), modifiers);
  if (first === 27 && modifiedKey) return decodeXterm(modifiedKey, modifiers);
  return chordOf(TILDE_KEYS.get(String(first)), modifiers);
}

function decodeLegacy(bytes: Bytes): Chord[] {
  if (/^\x1bO.$/.test(bytes)) return chordOf(LETTER_KEYS.get(bytes.charAt(2)), 0);
  // Escape twice is two presses, which harnesses give a meaning, and never Alt+Escape.
  if (bytes[0] === ESC && bytes.length > 1 && bytes[1] !== ESC) {
    return decodeLegacy(bytes.slice(1)).map(({ code, modifiers }) => ({ code, modifiers: modifiers | ALT }));
  }
  const [character, ...more] = toText(bytes);
  const code = character?.codePointAt(0);
  if (code === undefined || more.length > 0) return [];
  // Ctrl+I, Ctrl+M and Ctrl+[ send these bytes too, but binding them must not take Tab, Return or Escape.
  if (code >= 32 || code === 9 || code === 13 || code === 27) return [typed(code, 0)];
  return [...(CONTROL_KEYS[code] ?? String.fromCharCode(code + 96))].map((key) => typed(key.charCodeAt(0), CTRL));
}

function decodeKitty([code = 0, shifted, base]: number[], modifiers: number): Chord[] {
  return [
    typed(code, modifiers),
    ...(shifted ? [typed(shifted, modifiers & ~SHIFT)] : []),
    // On a layout with no Latin letters, the key goes by its place on the standard one.
    ...(base && code > 127 ? [{ code: base, modifiers }] : []),
  ];
}

/** A program can ask for every key as a sequence, with its text or without. */
function kittyText([code = 0, shifted]: number[], modifiers: number, reported: number[]): Bytes {
  const codes = reported.some(Boolean) ? reported : modifiers > SHIFT ? [] : [shifted || code];
  const text = codes.map((each) => (each > LAST_CODE_POINT ? "" : String.fromCodePoint(each))).join("");
  return toBytes(text.replace(/[\p{Cc}\p{Co}\p{Cs}]/gu, ""));
}

/** xterm reports the shifted character, and calls the fourth modifier Meta where kitty calls it Super. */
function decodeXterm(code: number, modifiers: number): Chord[] {
  const isSymbol = /[!-@[-`{-~]/.test(String.fromCharCode(code));
  return [
    typed(code, modifiers),
    ...(isSymbol ? [typed(code, modifiers & ~SHIFT)] : []),
    ...(modifiers & MODIFIERS.super ? [typed(code, modifiers ^ MODIFIERS.super ^ MODIFIERS.meta)] : []),
  ];
}

/** A capital letter is Shift with the small one. */
function typed(code: number, modifiers: number): Chord {
  const lower = code > LAST_CODE_POINT ? code : (String.fromCodePoint(code).toLowerCase().codePointAt(0) ?? code);
  return { code: lower, modifiers: lower === code ? modifiers : modifiers | SHIFT };
}

function chordOf(code: number | undefined, modifiers: number): Chord[] {
  return code === undefined ? [] : [{ code, modifiers }];
}

function numbers(parameter: string): number[] {
  return parameter.split(":").map(Number);
}

function table(pairs: string): Map<string | undefined, number | undefined> {
  return new Map(pairs.split(" ").map((pair) => [pair.split(":")[0], KEY_CODES.get(pair.split(":")[1] ?? "")]));
}
