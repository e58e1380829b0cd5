import { errorAt } from "../errors.js";
import { MAX_LINE_BYTES } from "../limits.js";

export const LF = 10;
export const CR = 13;
const EMPTY = Buffer.alloc(0);

/** Whole lines, each with its line feed. */
export interface Block {
  bytes: Buffer;
  firstLine: number;
  lines: number;
  /** The byte of the stream after the block, and the byte that ends the lines there. */
  end: number;
  lineEnd: number;
}

function countLines(bytes: Buffer, file: string, firstLine: number): number {
  let lines = 0;
  for (let from = 0; from < bytes.length; lines++) {
    const end = bytes.indexOf(LF, from);
    if (end - from > MAX_LINE_BYTES) throw tooLong(file, firstLine + lines);
    from = end + 1;
  }
  return lines;
}

function tooLong(file: string, line: number): Error {
  return errorAt(file, line, `longer than the limit of ${MAX_LINE_BYTES / 2 ** 20} MiB. Expected one book a line.`);
}

/**
 * Cuts a stream of bytes at line ends. A line that two chunks share is copied, with the rest of the second chunk, to a
 * buffer that later blocks overwrite.
 */
export async function* lineBlocks(chunks: AsyncIterable<Buffer>, file: string, from = 1): AsyncGenerator<Block> {
  let rest: Buffer = EMPTY;
  let room = rest;
  let firstLine = from;
  let end = 0;
  let lineEnd: number | undefined;
  for await (const chunk of chunks) {
    lineEnd ??= !chunk.includes(LF) && chunk.subarray(0, -1).includes(CR) ? CR : LF;
    if (lineEnd === CR) for (let at = chunk.indexOf(CR); at >= 0; at = chunk.indexOf(CR, at)) chunk[at] = LF;
    let joined = chunk;
    if (rest.length > 0) {
      if (room.length < rest.length + chunk.length) room = Buffer.allocUnsafeSlow(2 * (rest.length + chunk.length));
      joined = room.subarray(0, rest.copy(room) + chunk.copy(room, rest.length));
    }
    const bytes = joined.subarray(0, joined.lastIndexOf(LF) + 1);
    const lines = countLines(bytes, file, firstLine);
    rest = bytes.length < joined.length ? Buffer.from(joined.subarray(bytes.length)) : EMPTY;
    if (rest.length > MAX_LINE_BYTES) throw tooLong(file, firstLine + lines);
    end += bytes.length;
    if (lines > 0) yield { bytes, firstLine, lines, end, lineEnd };
    firstLine += lines;
  }
  if (rest.length > 0)
    yield { bytes: Buffer.concat([rest, Buffer.of(LF)]), firstLine, lines: 1, end: end + rest.length, lineEnd: LF };
}
