import { InputError } from "../../common/input-error.js";
import { report } from "../problems.js";
import type { Table } from "../table.js";
import { type Block, LF, lineBlocks } from "./blocks.js";
import { BLANK_LINE, findOpening, type Opening } from "./dialect.js";
import { blankLineEnd, scan } from "./scanner.js";

interface OpenText extends Opening {
  /** The blocks after the first. */
  blocks: AsyncGenerator<Block>;
}

/** Undefined for a file that is empty or has a header alone. */
async function openText(chunks: AsyncIterable<Buffer>, file: string): Promise<OpenText | undefined> {
  const blocks = lineBlocks(chunks, file);
  try {
    let head: Block | undefined = (await blocks.next()).value;
    if (!head) return undefined;
    if (head.bytes.subarray(0, 256).includes(0)) {
      throw new InputError(
        `${file} is not UTF-8 text, nor a known binary format. If it is a table, save it as CSV in UTF-8.`,
      );
    }
    let opening = findOpening(head, file);
    // The only row of a file may lack its line feed, and so stand in a block of its own.
    const next: Block | undefined = opening ? undefined : (await blocks.next()).value;
    if (next) {
      head = { bytes: Buffer.concat([head.bytes, next.bytes]), firstLine: 1, lines: head.lines + next.lines };
      opening = findOpening(head, file);
    }
    if (opening) return { ...opening, blocks };
    const filled = head.bytes
      .toString()
      .split("\n")
      .filter((line) => !BLANK_LINE.test(line));
    if (filled.length === 0 || (filled.length === 1 && /^\W*[a-z].*[,;\t]/i.test(filled[0]))) return undefined;
    throw new InputError(
      `${file} holds no table: expected rows of four or more numbers, separated by commas, semicolons or tabs.`,
    );
  } catch (error) {
    await blocks.return(undefined);
    throw error;
  }
}

/** Delimited text as a table; undefined if it has no rows. */
export async function openTextTable(chunks: AsyncIterable<Buffer>, file: string): Promise<Table | undefined> {
  const text = await openText(chunks, file);
  if (!text) return undefined;
  const { dialect, sample, data, blocks, titleLines } = text;
  return {
    file,
    names: dialect.names,
    sample,
    async *batches(plan, reading) {
      report(reading, "title-lines", file, 1, titleLines);
      yield scan(data, dialect, plan);
      for await (const block of blocks) yield scan(block, dialect, plan);
    },
    close: () => blocks.return(undefined),
  };
}

function rowsIn({ bytes }: Block): number {
  let rows = 0;
  for (let at = 0; at < bytes.length; at = bytes.indexOf(LF, at) + 1) if (blankLineEnd(bytes, at) < 0) rows++;
  return rows;
}

/** The rows of data, without parsing them. */
export async function countTextRows(chunks: AsyncIterable<Buffer>, file: string): Promise<number> {
  const text = await openText(chunks, file);
  if (!text) return 0;
  let rows = rowsIn(text.data);
  for await (const block of text.blocks) rows += rowsIn(block);
  return rows;
}
