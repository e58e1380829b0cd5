import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { InputError } from "../common/input-error.js";
import type { FileRef } from "./dataset.js";
import { BLOCK_BYTES, MAX_HELD_BYTES } from "./limits.js";

/** Such a file cannot unpack to more than the allowance, and a stream would take longer to set up than to run. */
const SMALL_GZIP_BYTES = 2 ** 16;

// Readers go through buffers of a few megabytes. glibc returns these to the system, and takes a page fault for every 4 kB
// of the next, until it has once freed a larger one: see M_MMAP_THRESHOLD in mallopt(3). This one is never touched.
Buffer.allocUnsafeSlow(30 * 2 ** 20);

export type Packing = "gzip" | "zstd" | "deflate";

export function nameOf({ path, member }: FileRef): string {
  return member ? `${path}/${member.name}` : path;
}

export function startsWith(bytes: Buffer, magic: string): boolean {
  return bytes.toString("latin1", 0, magic.length) === magic;
}

/** Up to `length` bytes of a file on disk, in `room` or else in new memory, and the file's size. */
function readAt(path: string, start: number, length: number, room?: Buffer): { bytes: Buffer; size: number } {
  const descriptor = openSync(path, "r");
  try {
    const { size } = fstatSync(descriptor);
    const count = Math.max(0, Math.min(size - start, length));
    const bytes = room ?? Buffer.allocUnsafeSlow(count);
    return { bytes: bytes.subarray(0, count > 0 ? readSync(descriptor, bytes, 0, count, start) : 0), size };
  } finally {
    closeSync(descriptor);
  }
}

/** Synchronous reads are several times faster than a stream for small files. Between blocks, other work gets a turn. */
async function* storedBytes({ path, member }: FileRef): AsyncGenerator<Buffer> {
  const { start = 0, packedSize = Number.POSITIVE_INFINITY } = member ?? {};
  let room: Buffer | undefined;
  for (let done = 0; ; await setImmediate()) {
    const { bytes, size } = readAt(path, start + done, Math.min(packedSize - done, BLOCK_BYTES), room);
    done += bytes.length;
    yield bytes;
    if (done >= Math.min(size - start, packedSize)) return;
    room ??= Buffer.allocUnsafeSlow(BLOCK_BYTES);
  }
}

function packingOf(head: Buffer): Packing | undefined {
  if (startsWith(head, "\x1f\x8b")) return "gzip";
  // A zstd file may open with a skippable frame, whose magic number is 0x184d2a5 and any hex digit.
  const magic = head.length >= 4 ? head.readUInt32LE(0) : 0;
  return magic === 0xfd2fb528 || magic >>> 4 === 0x184d2a5 ? "zstd" : undefined;
}

/** A stream whose first block has been looked at. `chunks` still yields it. Each later block may overwrite the last. */
export interface Peeked {
  head: Buffer;
  chunks: AsyncGenerator<Buffer>;
  close(): Promise<unknown>;
}

async function peek(stream: AsyncGenerator<Buffer>): Promise<Peeked> {
  const head: Buffer = (await stream.next()).value ?? Buffer.alloc(0);
  async function* all(): AsyncGenerator<Buffer> {
    yield head;
    yield* stream;
  }
  return { head, chunks: all(), close: () => stream.return(undefined) };
}

/** A file's content in blocks, unpacked if it is compressed. `packed` tells whether it was. */
export async function openBytes(file: FileRef): Promise<Peeked & { packed: boolean }> {
  const { member } = file;
  const stored = storedBytes(file);
  const outer = await peek(member ? (await import("./unpack.js")).unzipMember(stored, member, nameOf(file)) : stored);
  const packing = packingOf(outer.head);
  if (!packing) return { ...outer, packed: member?.deflated ?? false };
  const { gunzipSmall, unpack } = await import("./unpack.js");
  const small = packing === "gzip" && !member && outer.head.length <= SMALL_GZIP_BYTES;
  const inner = await peek(small ? gunzipSmall(outer.head, nameOf(file)) : unpack(outer.chunks, packing, nameOf(file)));
  return { ...inner, packed: true, close: () => inner.close().then(outer.close) };
}

/** Takes the content into memory that threads share. */
export async function hold(file: FileRef, chunks: AsyncIterable<Buffer>): Promise<FileRef> {
  const refuse = (): InputError =>
    new InputError(
      `${nameOf(file)} must be held in memory, and is above the limit of 4 GiB. Save it uncompressed and in C order.`,
    );
  if ((file.member?.size ?? 0) > MAX_HELD_BYTES) throw refuse();
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MAX_HELD_BYTES) throw refuse();
    parts.push(Buffer.from(chunk));
  }
  const held = new Uint8Array(new SharedArrayBuffer(size));
  for (let part = parts.pop(); part; part = parts.pop()) {
    size -= part.length;
    held.set(part, size);
  }
  return { ...file, held };
}

/** The size of a file that is held or stored plain. */
export function sizeOf({ path, member, held }: FileRef): number {
  return held?.length ?? member?.packedSize ?? readAt(path, 0, 0).size;
}

/** A range of such a file, in memory of its own; shorter where the file ends. */
export function readRange({ path, member, held }: FileRef, start: number, length: number): Uint8Array {
  return held ? held.slice(start, start + length) : readAt(path, (member?.start ?? 0) + start, length).bytes;
}
