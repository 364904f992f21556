const bytes = (latin1: string) => Buffer.from(latin1, "latin1");
/** A type's or a class's name, where it first appears. */
const fresh = (name: string) => `\x84${String.fromCharCode(name.length)}${name}`;

const OPENING = bytes(
  `\x04\x0bstreamtyped\x81\xe8\x03${fresh("@")}\x84\x84${fresh("NSAttributedString")}\x00\x84${fresh("NSObject")}\x00\x85` +
    `\x92\x84\x84${fresh("NSString")}\x01\x94${fresh("+")}`,
);
const RUN = bytes(`\x86${fresh("iI")}\x01`);
const ATTRIBUTES = bytes(
  `\x92\x84\x84${fresh("NSDictionary")}\x00\x94${fresh("i")}\x01\x92\x84\x96\x96\x1d__kIMMessagePartAttributeName\x86` +
    `\x92\x84\x84${fresh("NSNumber")}\x00\x84${fresh("NSValue")}\x00\x94${fresh("*")}\x84\x99\x99\x00\x86\x86\x86`,
);

/** A text as Messages archives it: an NSAttributedString with one run of attributes. */
export function attributedBody(text: string): Buffer {
  const characters = Buffer.from(text);
  return Buffer.concat([OPENING, integer(characters.length), characters, RUN, integer(text.length), ATTRIBUTES]);
}

function integer(value: number): Buffer {
  if (value < 0x80) return Buffer.of(value);
  return value < 0x8000 ? Buffer.of(0x81, value, value >> 8) : Buffer.of(0x82, value, value >> 8, value >> 16, 0);
}
