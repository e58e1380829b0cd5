// A profile on disk: MAGIC, the format version, the header's length and the CRC-32 of all that follows (three little-endian
// 32-bit numbers), the header as JSON, and the bytes of its typed arrays, each starting at a multiple of 8.

import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { fileStartsWith } from "../../common/file-start.js";
import { InputError } from "../../common/input-error.js";
import type { NumberArray } from "../../stats/arrays.js";
import type { Stored } from "./stored.js";

const MAGIC = Buffer.from("\x89lobscore profile\r\n\x1a", "latin1");
const FORMAT_VERSION = 1;
const PREFIX_BYTES = MAGIC.length + 12;
const ARRAY_TYPES = { Float64Array, Float32Array, Int32Array, Uint32Array };
/** Node reads and sums at most 2 GiB in one call. */
const STEP_BYTES = 2 ** 30;

interface ArrayMark {
  $array: keyof typeof ARRAY_TYPES;
  offset: number;
  length: number;
}

const padding = (length: number): number => -length & 7;

export function isProfileFile(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.isFile() ?? false) && fileStartsWith(path, MAGIC);
}

export async function writeProfile<Content = Stored>(path: string, stored: NoInfer<Content>): Promise<void> {
  const body: Uint8Array[] = [];
  let offset = 0;
  const json = JSON.stringify(stored, (_, value: unknown) => {
    if (!ArrayBuffer.isView(value)) return value;
    const { buffer, byteOffset, byteLength, length } = value as NumberArray;
    const mark = { $array: value.constructor.name, offset, length };
    body.push(new Uint8Array(buffer, byteOffset, byteLength), new Uint8Array(padding(byteLength)));
    offset += byteLength + padding(byteLength);
    return mark;
  });
  const header = Buffer.from(json + " ".repeat(padding(Buffer.byteLength(json))));
  const parts = [header, ...body.filter(({ length }) => length > 0)];
  const numbers = Uint32Array.of(
    FORMAT_VERSION,
    header.length,
    parts.reduce((sum, part) => crc32(part, sum), 0),
  );
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await writeFileAtomic(path, Buffer.concat([MAGIC, new Uint8Array(numbers.buffer), ...parts]));
}

/** The arrays are views on shared memory, so that worker threads read them in place. */
export async function readProfile<Content = Stored>(path: string): Promise<NoInfer<Content>> {
  const bytes = Buffer.from(new SharedArrayBuffer(Math.max(statSync(path).size, PREFIX_BYTES)));
  const file = await open(path);
  let sum = 0;
  try {
    for (let at = 0; at < bytes.length; at += STEP_BYTES) {
      await file.read(bytes, at, Math.min(STEP_BYTES, bytes.length - at), at);
      sum = crc32(bytes.subarray(Math.max(at, PREFIX_BYTES), at + STEP_BYTES), sum);
    }
  } finally {
    await file.close();
  }
  const [version, headerBytes, expectedSum] = new Uint32Array(bytes.buffer, MAGIC.length, 3);
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `${path} is a profile of format ${version}, from a newer lobscore. This one reads format ${FORMAT_VERSION}.`,
    );
  }
  if (sum !== expectedSum || headerBytes === 0 || PREFIX_BYTES + headerBytes > bytes.length) {
    throw new InputError(`${path} is damaged or cut short. Make the profile again.`);
  }
  const bodyStart = PREFIX_BYTES + headerBytes;
  return JSON.parse(bytes.toString("utf8", PREFIX_BYTES, bodyStart), (_, value: ArrayMark | null) => {
    if (!value?.$array) return value;
    const Type = ARRAY_TYPES[value.$array] as new (
      buffer: ArrayBufferLike,
      offset: number,
      length: number,
    ) => NumberArray;
    return new Type(bytes.buffer, bodyStart + value.offset, value.length);
  });
}
