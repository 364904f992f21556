const LC_SEGMENT_64 = 0x19;
const LC_CODE_SIGNATURE = 0x1d;
const PAGE_BITS = 12;
const PAGE = 1 << PAGE_BITS;
const HASH_BYTES = 32;
const BLOB_HEADER_BYTES = 20;
const DIRECTORY_HEADER_BYTES = 88;
const IDENTIFIER = "a.out\0";

/**
 * Gives a 64-bit Mach-O executable the ad-hoc signature that a linker would, in place of the one that it ends with.
 * The structures are those of XNU's `osfmk/kern/cs_blobs.h`.
 */
export function signAdHoc(executable: Buffer): Buffer {
  const command = findCommand(executable, LC_CODE_SIGNATURE);
  const code = Buffer.from(executable.subarray(0, executable.readUInt32LE(command + 8)));
  const pages = Math.ceil(code.length / PAGE);
  const hashesAt = DIRECTORY_HEADER_BYTES + IDENTIFIER.length;
  const directoryBytes = hashesAt + pages * HASH_BYTES;
  const signatureBytes = BLOB_HEADER_BYTES + directoryBytes;

  // The sizes come first, since the load commands are hashed with the rest.
  const linkEdit = findCommand(code, LC_SEGMENT_64, "__LINKEDIT");
  const linkEditBytes = code.length + signatureBytes - code.readUInt32LE(linkEdit + 40);
  code.writeUInt32LE(signatureBytes, command + 12);
  code.writeBigUInt64LE(BigInt(Math.ceil(linkEditBytes / PAGE) * PAGE), linkEdit + 32);
  code.writeBigUInt64LE(BigInt(linkEditBytes), linkEdit + 48);

  const text = findCommand(code, LC_SEGMENT_64, "__TEXT");
  return Buffer.concat([
    code,
    // The outer blob: magic, length, and its one entry's type and offset.
    words(0xfade0cc0, signatureBytes, 1, 0, BLOB_HEADER_BYTES),
    // The code directory: magic, length, version, flags (ad hoc, by a linker), offsets and counts.
    words(0xfade0c02, directoryBytes, 0x20400, 0x20002, hashesAt, DIRECTORY_HEADER_BYTES, 0, pages, code.length),
    // The hash is SHA-256. There is no scatter vector, team or 64-bit limit.
    Buffer.of(HASH_BYTES, 2, 0, PAGE_BITS),
    Buffer.alloc(24),
    // The executable segment's start, size and flags (a main binary), in 64 bits each.
    words(0, code.readUInt32LE(text + 40), 0, code.readUInt32LE(text + 48), 0, 1),
    Buffer.from(IDENTIFIER),
    ...Array.from({ length: pages }, (_, page) =>
      Bun.CryptoHasher.hash("sha256", code.subarray(page * PAGE, (page + 1) * PAGE)),
    ),
  ]);
}

function findCommand(executable: Buffer, type: number, segment = ""): number {
  const end = 32 + executable.readUInt32LE(20);
  for (let at = 32; at < end; at += executable.readUInt32LE(at + 4)) {
    const name = executable.toString("latin1", at + 8, at + 8 + segment.length);
    if (executable.readUInt32LE(at) === type && name === segment) return at;
  }
  throw new Error(`The executable has no ${segment || "signature"}.`);
}

function words(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer).swap32();
}
