import { InputError } from "../../common/input-error.js";
import { NotData } from "../errors.js";
import { BLOCK_BYTES } from "../limits.js";
import { report } from "../problems.js";
import { ALL_LINES, type Batch, type Plan, type Span, type Table, withoutFields } from "../table.js";
import { type Block, LF, lineBlocks } from "./blocks.js";
import { BLANK_LINE, type Dialect, findOpening, type Opening } from "./dialect.js";
import { blankLineEnd, scan } from "./scanner.js";

/** Below this, starting threads takes longer than they save. */
const THREADED_BYTES = 2 ** 27;

/** A file that is not packed, so that any thread can read any part of it. */
interface Plain {
  path: string;
  size(): number;
}

interface OpenText {
  opening: Opening;
  /** The blocks after the first. */
  blocks: AsyncGenerator<Block>;
}

/** Undefined for a file that is empty or has a header alone. */
async function openText(chunks: AsyncIterable<Buffer>, file: string): Promise<OpenText | undefined> {
  const blocks = lineBlocks(chunks, file);
  let head: Block | undefined = (await blocks.next()).value;
  if (!head) return undefined;
  if (head.bytes.subarray(0, 256).includes(0)) {
    throw new InputError(
      `${file} has NUL bytes: it is not UTF-8 text, nor a known binary format. If it is a table, save it as CSV in UTF-8.`,
    );
  }
  let opening = findOpening(head, file);
  if (!opening) {
    // The only row of a file may lack its line feed, and so stand in a block of its own, which overwrites this one.
    head = { ...head, bytes: Buffer.from(head.bytes) };
    const next: Block | undefined = (await blocks.next()).value;
    if (next) {
      head = { ...next, bytes: Buffer.concat([head.bytes, next.bytes]), firstLine: 1, lines: head.lines + next.lines };
      opening = findOpening(head, file);
    }
  }
  if (opening) return { opening, blocks };
  const filled = head.bytes
    .toString()
    .split("\n")
    .filter((line) => !BLANK_LINE.test(line));
  if (filled.length === 0 || (filled.length === 1 && /^\W*[a-z].*[,;\t]/i.test(filled[0]))) return undefined;
  throw new NotData(
    `${file} holds no table: expected rows of four or more numbers, separated by commas, semicolons or tabs.`,
  );
}

function rowsIn({ bytes }: Block): number {
  let rows = 0;
  for (let at = 0; at < bytes.length; at = bytes.indexOf(LF, at) + 1) if (blankLineEnd(bytes, at) < 0) rows++;
  return rows;
}

async function* blocksWithin({ opening, blocks }: OpenText, [first, last]: Span): AsyncGenerator<Block> {
  for (
    let block: Block | undefined = opening.data;
    block && block.firstLine <= last;
    block = (await blocks.next()).value
  ) {
    if (block.firstLine + block.lines > first) yield block;
  }
}

/** About how many bytes of the span are left to read. Only a file that has filled a block can be large. */
function bytesAfter({ bytes, end, firstLine, lines }: Block, { size }: Plain, [, last]: Span): number {
  if (end < BLOCK_BYTES / 2) return 0;
  return Math.min(size() - end, ((last - firstLine) * bytes.length) / lines);
}

function scanned(block: Block, dialect: Dialect, plan: Plan): Batch {
  const batch = scan(block, dialect, plan.skim ? withoutFields(plan, plan.skim) : plan);
  if (plan.skim) batch.details = () => scan(block, dialect, plan);
  return batch;
}

/** Delimited text as a table; undefined if it has no rows. */
export async function openTextTable(
  chunks: AsyncIterable<Buffer>,
  file: string,
  plain?: Plain,
): Promise<Table | undefined> {
  const text = await openText(chunks, file);
  if (!text) return undefined;
  const { dialect, sample, data, titleLines } = text.opening;
  return {
    file,
    container: dialect.delimiter === "\t" ? "TSV" : "CSV",
    names: dialect.names,
    sample,
    async *batches(plan, reading, span = ALL_LINES) {
      const { threads = 1 } = reading;
      if (span[0] <= data.firstLine) report(reading, "title-lines", file, 1, titleLines);
      const noted = (batch: Batch): Batch => {
        report(reading, "stray-space", file, batch.mended?.[0], batch.mended?.length);
        return batch;
      };
      for await (const block of blocksWithin(text, span)) {
        yield noted(scanned(block, dialect, plan));
        if (threads <= 1 || !plain || plan.skim || bytesAfter(block, plain, span) < THREADED_BYTES) continue;
        const { scanOnThreads } = await import("./scan-pool.js");
        for await (const batch of scanOnThreads(plain.path, block, span[1], { dialect, plan, threads }))
          yield noted(batch);
        return;
      }
    },
    async count() {
      let rows = 0;
      for await (const block of blocksWithin(text, ALL_LINES)) rows += rowsIn(block);
      return rows;
    },
  };
}
