import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { damaged } from "./errors.js";
import { BLOCK_BYTES } from "./limits.js";

export async function* gunzip(packed: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer> {
  try {
    // A failure at either end surfaces through the iteration.
    yield* pipeline(packed, createGunzip({ chunkSize: BLOCK_BYTES }), () => {});
  } catch (error) {
    throw damaged(file, "gzip", error);
  }
}
