import { pipeline } from "node:stream";
import { crc32, createGunzip, createInflateRaw, gunzipSync } from "node:zlib";
import { InputError } from "../common/input-error.js";
import type { Packing } from "./bytes.js";
import type { FileRef } from "./dataset.js";
import { damaged } from "./errors.js";
import { BLOCK_BYTES, MAX_UNPACK_RATIO, MAX_ZSTD_WINDOW_BYTES, UNPACK_ALLOWANCE_BYTES } from "./limits.js";

/** The zstd decoder unpacks all that it is given at once, so it is given little at a time. */
const ZSTD_STEP_BYTES = 2048;

export function checkUnpackedSize(file: string, packed: number, unpacked: number): void {
  if (unpacked <= UNPACK_ALLOWANCE_BYTES || unpacked <= MAX_UNPACK_RATIO * packed) return;
  throw new InputError(
    `${file} unpacks to more than ${MAX_UNPACK_RATIO} times its size, which is the limit. If it is data, unpack it first.`,
  );
}

/** The memory that a frame asks for: RFC 8878, section 3.1.1.1. */
function zstdWindow(frame: Buffer): number {
  if (frame.length < 18 || frame[0] !== 0x28) return 0;
  const flags = frame[4];
  if ((flags & 32) === 0) return 2 ** (10 + (frame[5] >> 3));
  const sizeBytes = 1 << (flags >> 6);
  return frame.readUIntLE(5 + [0, 1, 2, 4][flags & 3], Math.min(sizeBytes, 6));
}

function* inBlocks(bytes: Buffer): Generator<Buffer> {
  for (let from = 0; from < bytes.length; from += 2 * BLOCK_BYTES) yield bytes.subarray(from, from + 2 * BLOCK_BYTES);
}

async function* unzstd(packed: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer> {
  const { Decompress } = await import("fzstd");
  let parts: Uint8Array[] = [];
  let size = 0;
  const decoder = new Decompress((part) => {
    size += part.length;
    parts.push(part);
  });
  let first = true;
  for await (const chunk of packed) {
    if (first && zstdWindow(chunk) > MAX_ZSTD_WINDOW_BYTES) {
      throw new InputError(
        `${file} needs a zstd window above the limit of 128 MiB. Unpack it first, with zstd -d --long=31.`,
      );
    }
    first = false;
    for (let at = 0; at < chunk.length; at += ZSTD_STEP_BYTES) {
      decoder.push(new Uint8Array(chunk.buffer, chunk.byteOffset + at, Math.min(ZSTD_STEP_BYTES, chunk.length - at)));
      if (size < BLOCK_BYTES) continue;
      const whole = Buffer.concat(parts);
      [parts, size] = [[], 0];
      yield* inBlocks(whole);
    }
  }
  decoder.push(new Uint8Array(0), true);
  if (size > 0) yield Buffer.concat(parts);
}

export async function* gunzipSmall(packed: Buffer, file: string): AsyncGenerator<Buffer> {
  try {
    yield* inBlocks(gunzipSync(packed, { chunkSize: 2 ** 17 }));
  } catch (error) {
    throw damaged(file, "gzip", error);
  }
}

function decoded(packed: AsyncIterable<Buffer>, packing: Packing, file: string): AsyncIterable<Buffer> {
  if (packing === "zstd") return unzstd(packed, file);
  // A failure at either end surfaces through the iteration.
  return pipeline(packed, (packing === "gzip" ? createGunzip : createInflateRaw)({ chunkSize: BLOCK_BYTES }), () => {});
}

export async function* unpack(packed: AsyncIterable<Buffer>, packing: Packing, file: string): AsyncGenerator<Buffer> {
  let packedSize = 0;
  let size = 0;
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of packed) {
      packedSize += chunk.length;
      // The decoders read ahead, and keep what they are given.
      yield Buffer.from(chunk);
    }
  }
  try {
    for await (const chunk of decoded(counted(), packing, file)) {
      size += chunk.length;
      checkUnpackedSize(file, packedSize, size);
      yield chunk;
    }
  } catch (error) {
    throw damaged(file, packing, error);
  }
}

export async function* unzipMember(
  stored: AsyncIterable<Buffer>,
  member: NonNullable<FileRef["member"]>,
  file: string,
): AsyncGenerator<Buffer> {
  let crc = 0;
  for await (const chunk of member.deflated ? unpack(stored, "deflate", file) : stored) {
    if (chunk.length > 0) crc = crc32(chunk, crc);
    yield chunk;
  }
  if (crc !== member.crc) throw damaged(file, "zip", "wrong checksum");
}
