import { InputError } from "../common/input-error.js";
import { counted } from "../common/words.js";
import {
  ASK_PRICE,
  BID_PRICE,
  EXECUTION,
  joinRows,
  LEVEL_WIDTH,
  LIMIT_ORDER,
  type Sequence,
  sliceRows,
} from "../market/sequence.js";
import { nameOf } from "./bytes.js";
import type { FileRef, Reader } from "./dataset.js";
import { copyRows } from "./pieces.js";
import { report } from "./problems.js";
import { countTableRows, readTable } from "./read-table.js";

export interface PairContent {
  reader: "pair";
  books: FileRef;
  messages: FileRef;
}

/** Files up to this length are read to their ends before their rows are lined up. */
const LOOK_AHEAD_ROWS = 2000;
const EVIDENCE_ROWS = 200;

/** Rows of one file that are read and not yet handed on. */
class Queue {
  held?: Sequence;
  ended = false;
  total = 0;
  lastLine = 0;

  constructor(readonly pieces: AsyncGenerator<Sequence>) {}

  /** Reads on until so many rows are held or the file ends, and returns how many are held. */
  async fill(rows: number): Promise<number> {
    while (!this.ended && (this.held?.rows ?? 0) < rows) {
      const { value, done } = await this.pieces.next();
      if (done) this.ended = true;
      else {
        this.held = this.held ? joinRows([this.held, value]) : value;
        this.total += value.rows;
        this.lastLine = value.bookOrigin?.lines.at(-1) ?? this.total;
      }
    }
    return this.held?.rows ?? 0;
  }

  take(rows: number): Sequence {
    const held = this.held as Sequence;
    this.held = rows < held.rows ? sliceRows(held, rows) : undefined;
    // It is a copy where rows stay, so that it shares no memory with the next piece.
    return this.held ? copyRows(held, 0, rows) : held;
  }
}

function sizeAt({ book, levels }: Sequence, row: number, direction: number, price: number): number {
  const start = row * levels * LEVEL_WIDTH;
  for (
    let at = start + (direction === 1 ? BID_PRICE : ASK_PRICE);
    at < start + levels * LEVEL_WIDTH;
    at += LEVEL_WIDTH
  ) {
    if (book[at] === price) return book[at + 1];
  }
  return 0;
}

/** How many of the first messages account for the change that leads to the book `shift` rows further on. */
function explained(books: Sequence, { messages, rows }: Sequence, shift: number): number {
  let count = 0;
  for (let row = 1; messages && row < Math.min(rows, books.rows - 1, EVIDENCE_ROWS); row++) {
    const [type, direction, price] = [messages.type[row], messages.direction[row], messages.price[row]];
    const change = sizeAt(books, row + shift, direction, price) - sizeAt(books, row + shift - 1, direction, price);
    if (type <= EXECUTION && change === (type === LIMIT_ORDER ? 1 : -1) * messages.size[row]) count++;
  }
  return count;
}

/**
 * Whether the books open with the state before the first message. One book more than messages says so, unless the
 * rows plainly line up as they are, which means that a message is lost. In long files the rows alone must tell.
 */
function hasStartingState(books: Queue, messages: Queue): boolean {
  const counted = books.ended && messages.ended;
  if (counted && books.total !== messages.total + 1) return false;
  if (!books.held || !messages.held) return counted;
  const [level, shifted] = [explained(books.held, messages.held, 0), explained(books.held, messages.held, 1)];
  return counted ? level <= 2 * shifted + 2 : shifted > 2 * level + EVIDENCE_ROWS / 4;
}

async function mismatch(content: PairContent, books: Queue, messages: Queue): Promise<InputError> {
  for (const queue of [books, messages]) while ((await queue.fill(1)) > 0) queue.held = undefined;
  const [bookFile, messageFile] = [nameOf(content.books), nameOf(content.messages)];
  const [short, shortFile, long, longFile] =
    books.total <= messages.total ? [books, bookFile, messages, messageFile] : [messages, messageFile, books, bookFile];
  return new InputError(
    `${shortFile}, line ${short.lastLine + 1}: the file ends after ${counted(short.total, "row")}, expected one for each of the ` +
      `${counted(long.total, "row")} of ${longFile}, with each book the state after its message.`,
  );
}

/** LOBSTER's two files, row by row. */
export const reader: Reader<PairContent> = {
  async *read({ content, options }, reading) {
    reading.onFormat?.("LOBSTER");
    // Spelt out here and below, since each spread object gets a hidden class of its own, which slows all that touch it.
    const { problems, threads = 1, keepCodes } = reading;
    const half = (file: FileRef, threads: number, holds?: "messages"): Queue =>
      new Queue(readTable({ reader: "table", file }, options, { problems, threads, keepCodes }, holds));
    const books = half(content.books, threads);
    const messages = half(content.messages, Math.ceil(threads / 2), "messages");
    try {
      await books.fill(LOOK_AHEAD_ROWS + 1);
      await messages.fill(LOOK_AHEAD_ROWS + 1);
      if (books.held?.levels === 0) throw new InputError(`${nameOf(content.books)} holds messages, expected books.`);
      if (hasStartingState(books, messages)) {
        report(reading, "starting-state", nameOf(content.books), books.take(1).bookOrigin?.lines[0]);
      }
      for (;;) {
        const [bookRows, messageRows] = [await books.fill(1), await messages.fill(books.held?.rows ?? 1)];
        if (bookRows === 0 && messageRows === 0) return;
        if (bookRows === 0 || messageRows < bookRows) throw await mismatch(content, books, messages);
        const { timeNs, messages: events, bookOrigin: messageOrigin } = messages.take(bookRows);
        const { rows, levels, book, bookOrigin } = books.take(bookRows);
        yield { rows, levels, book, timeNs, messages: events, bookOrigin, messageOrigin };
      }
    } finally {
      await books.pieces.return(undefined);
      await messages.pieces.return(undefined);
    }
  },
  count: ({ content, options }) => countTableRows(content.messages, options, "messages"),
};
