import { crc32, deflateSync } from "node:zlib";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const [BITS, TRUE_COLOUR] = [8, 2];

/** From pixels as X11 gives them: blue, green, red and a spare byte. */
export function encodePng(pixels: Buffer, width: number, height: number): Buffer {
  // Each row starts with its filter, which is none.
  const rows = Buffer.alloc(height * (1 + width * 3));
  for (let pixel = 0, at = 0; pixel < width * height; pixel++) {
    if (pixel % width === 0) at++;
    at = rows.writeUIntBE(pixels.readUIntLE(pixel * 4, 3), at, 3);
  }
  const header = Buffer.concat([uint32(width), uint32(height), Buffer.from([BITS, TRUE_COLOUR, 0, 0, 0])]);
  return Buffer.concat([SIGNATURE, chunk("IHDR", header), chunk("IDAT", deflateSync(rows)), chunk("IEND")]);
}

function chunk(type: string, data = Buffer.alloc(0)): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
