import { setImmediate } from "node:timers/promises";
import { LEVEL_WIDTH, type Messages, type Sequence } from "../market/sequence.js";
import { NOT_AVAILABLE } from "./markers.js";
import { NumberFile } from "./number-file.js";

export interface LobsterFiles {
  /** Not written for books without messages. */
  messageFile: string;
  bookFile: string;
}

const EMPTY_ASK = 9_999_999_999;
/** What stands for NaN, by the place within a level. */
const BOOK_BLANKS = Float64Array.of(EMPTY_ASK, NOT_AVAILABLE, -EMPTY_ASK, NOT_AVAILABLE);
const MESSAGE_BLANKS = new Float64Array(LEVEL_WIDTH).fill(NOT_AVAILABLE);

/**
 * Writes consecutive pieces of one sequence as a LOBSTER pair, in the prices' own unit, and returns the number of rows.
 * The files replace any of their names, and only once all pieces are written. Books without messages make the book file
 * alone; if they have times, it gets a header and a first column of seconds, so that nothing is lost.
 */
export async function writeLobster(
  pieces: Iterable<Sequence> | AsyncIterable<Sequence>,
  { messageFile, bookFile }: LobsterFiles,
): Promise<number> {
  let books: NumberFile | undefined;
  let messages: NumberFile | undefined;
  let rows = 0;
  try {
    for await (const piece of pieces) {
      // Pieces may come without any waiting, and a Ctrl-C is heard only between turns of the event loop.
      await setImmediate();
      const bookTimes = piece.messages ? undefined : piece.timeNs;
      books ??= new NumberFile(bookFile, bookTimes && header(piece.levels));
      writeBooks(books, piece, bookTimes);
      if (piece.messages && piece.timeNs) {
        messages ??= new NumberFile(messageFile);
        writeMessages(messages, piece.messages, piece.timeNs);
      }
      rows += piece.rows;
    }
    for (const file of [books, messages]) file?.flush();
    for (const file of [books, messages]) file?.publish();
    return rows;
  } finally {
    for (const file of [books, messages]) file?.discard();
  }
}

function header(levels: number): string {
  const level = (_: unknown, i: number): string =>
    "ask_price_#,ask_size_#,bid_price_#,bid_size_#".replaceAll("#", `${i + 1}`);
  return `time,${Array.from({ length: levels }, level).join(",")}\n`;
}

function writeBooks(file: NumberFile, { rows, levels, book }: Sequence, timeNs: Float64Array | undefined): void {
  const width = levels * LEVEL_WIDTH;
  for (let row = 0; row < rows; row++) {
    if (timeNs) file.seconds(timeNs[row]);
    file.numbers(book, row * width, width, BOOK_BLANKS);
    file.endLine();
  }
}

function writeMessages(file: NumberFile, messages: Messages, timeNs: Float64Array): void {
  const { type, orderId, size, price, direction } = messages;
  const values = new Float64Array(5);
  for (let row = 0; row < timeNs.length; row++) {
    values[0] = type[row];
    values[1] = orderId[row];
    values[2] = size[row];
    values[3] = price[row];
    values[4] = direction[row];
    file.seconds(timeNs[row]);
    file.numbers(values, 0, values.length, MESSAGE_BLANKS);
    file.endLine();
  }
}
