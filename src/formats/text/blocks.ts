import { errorAt } from "../errors.js";
import { MAX_LINE_BYTES } from "../limits.js";

export const LF = 10;
export const CR = 13;

/** Whole lines, each with its line feed. */
export interface Block {
  bytes: Buffer;
  firstLine: number;
  lines: number;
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

/** Cuts a stream of bytes at line ends. Blocks after the first take turns in one buffer. */
export async function* lineBlocks(chunks: AsyncIterable<Buffer>, file: string): AsyncGenerator<Block> {
  let rest: Buffer = Buffer.alloc(0);
  let room = rest;
  let firstLine = 1;
  let endsInCr: boolean | undefined;
  for await (const chunk of chunks) {
    endsInCr ??= !chunk.includes(LF) && chunk.subarray(0, -1).includes(CR);
    if (endsInCr) for (let at = chunk.indexOf(CR); at >= 0; at = chunk.indexOf(CR, at)) chunk[at] = LF;
    let joined = chunk;
    if (firstLine > 1) {
      if (room.length < rest.length + chunk.length) room = Buffer.allocUnsafeSlow(2 * (rest.length + chunk.length));
      joined = room.subarray(0, rest.copy(room) + chunk.copy(room, rest.length));
    } else if (rest.length > 0) joined = Buffer.concat([rest, chunk]);
    const bytes = joined.subarray(0, joined.lastIndexOf(LF) + 1);
    const lines = countLines(bytes, file, firstLine);
    rest = Buffer.from(joined.subarray(bytes.length));
    if (rest.length > MAX_LINE_BYTES) throw tooLong(file, firstLine + lines);
    if (lines > 0) yield { bytes, firstLine, lines };
    firstLine += lines;
  }
  if (rest.length > 0) yield { bytes: Buffer.concat([rest, Buffer.of(LF)]), firstLine, lines: 1 };
}
