import { closeSync, openSync, readSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { InputError } from "../common/input-error.js";
import type { FileRef } from "./dataset.js";
import { BLOCK_BYTES, MAX_HELD_BYTES } from "./limits.js";

/** Such a file cannot unpack to more than the allowance, and a stream would take longer to set up than to run. */
const SMALL_GZIP_BYTES = 2 ** 16;

export type Packing = "gzip" | "zstd" | "deflate";

export function nameOf({ path, member }: FileRef): string {
  return member ? `${path}/${member.name}` : path;
}

export function startsWith(bytes: Buffer, magic: string): boolean {
  return bytes.toString("latin1", 0, magic.length) === magic;
}

/** Fills `room` from a file on disk, and returns the part that it filled, which is shorter where the file ends. */
function readAt(path: string, start: number, room: Buffer): Buffer {
  const descriptor = openSync(path, "r");
  try {
    let filled = 0;
    for (let count = 1; count > 0 && filled < room.length; filled += count)
      count = readSync(descriptor, room, filled, room.length - filled, start + filled);
    return room.subarray(0, filled);
  } finally {
    closeSync(descriptor);
  }
}

let pagesKept = false;

/**
 * A large file goes through many buffers of a few megabytes. glibc returns these to the system, and takes a page fault
 * for every 4 kB of the next, until it has once freed a larger one: see M_MMAP_THRESHOLD in mallopt(3).
 */
function keepPages(): void {
  if (!pagesKept) Buffer.allocUnsafeSlow(30 * 2 ** 20);
  pagesKept = true;
}

/** Buffers of readings that have ended. New memory for each small file would cost more than reading into it. */
const spareRooms: Buffer[] = [];

/**
 * Each block overwrites the last, and none may be used once the generator has been closed. Synchronous reads are several
 * times faster than a stream for small files. Between blocks, other work gets a turn.
 */
export async function* storedBytes(path: string, start = 0, length = Number.POSITIVE_INFINITY): AsyncGenerator<Buffer> {
  const room = spareRooms.pop() ?? Buffer.allocUnsafeSlow(BLOCK_BYTES);
  try {
    for (let done = 0; ; await setImmediate()) {
      const bytes = readAt(path, start + done, room.subarray(0, Math.min(length - done, BLOCK_BYTES)));
      done += bytes.length;
      if (done === BLOCK_BYTES) keepPages();
      yield bytes;
      if (bytes.length < BLOCK_BYTES) return;
    }
  } finally {
    spareRooms.push(room);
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
  /** Whether the file is compressed. */
  packed: boolean;
}

async function peek(stream: AsyncGenerator<Buffer>, packed: boolean): Promise<Peeked> {
  const head: Buffer = (await stream.next()).value ?? Buffer.alloc(0);
  async function* all(): AsyncGenerator<Buffer> {
    yield head;
    yield* stream;
  }
  return { head, chunks: all(), close: () => stream.return(undefined), packed };
}

/** A file's content in blocks, unpacked if it is compressed. */
export async function openBytes(file: FileRef): Promise<Peeked> {
  const { member } = file;
  const stored = storedBytes(file.path, member?.start, member?.packedSize);
  const content = member ? (await import("./unpack.js")).unzipMember(stored, member, nameOf(file)) : stored;
  const outer = await peek(content, member?.deflated ?? false);
  const packing = packingOf(outer.head);
  if (!packing) return outer;
  const { gunzipSmall, unpack } = await import("./unpack.js");
  const small = packing === "gzip" && !member && outer.head.length <= SMALL_GZIP_BYTES;
  const unpacked = small ? gunzipSmall(outer.head, nameOf(file)) : unpack(outer.chunks, packing, nameOf(file));
  const { head, chunks, close } = await peek(unpacked, true);
  return { head, chunks, close: () => close().then(outer.close), packed: true };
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
  return held?.length ?? member?.packedSize ?? statSync(path).size;
}

/** A range of such a file, in memory of its own; shorter where the file ends. */
export function readRange({ path, member, held }: FileRef, start: number, length: number): Uint8Array {
  if (held) return held.slice(start, start + length);
  const from = (member?.start ?? 0) + start;
  return readAt(path, from, Buffer.allocUnsafeSlow(Math.max(0, Math.min(statSync(path).size - from, length))));
}
