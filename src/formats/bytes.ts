import { closeSync, createReadStream, fstatSync, openSync, readSync } from "node:fs";
import type { FileRef } from "./dataset.js";
import { BLOCK_BYTES } from "./limits.js";

const GZIP_MAGIC = 0x8b1f;

export function nameOf({ path, member }: FileRef): string {
  return member === undefined ? path : `${path}/${member}`;
}

/** The first block is read synchronously: for thousands of small files that is several times faster than a stream. */
function firstBlock(path: string): Buffer {
  const descriptor = openSync(path, "r");
  try {
    const block = Buffer.allocUnsafe(Math.min(fstatSync(descriptor).size, BLOCK_BYTES));
    return block.subarray(0, readSync(descriptor, block));
  } finally {
    closeSync(descriptor);
  }
}

async function* storedBytes(path: string, first: Buffer): AsyncGenerator<Buffer> {
  yield first;
  if (first.length === BLOCK_BYTES) yield* createReadStream(path, { start: BLOCK_BYTES, highWaterMark: BLOCK_BYTES });
}

/** A file's content in blocks, unpacked if it is compressed. */
export async function* readBytes(file: FileRef): AsyncGenerator<Buffer> {
  const first = firstBlock(file.path);
  const stored = storedBytes(file.path, first);
  if (first.length < 4 || first.readUInt16LE(0) !== GZIP_MAGIC) yield* stored;
  else yield* (await import("./unpack.js")).gunzip(stored, nameOf(file));
}
