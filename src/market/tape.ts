import type { OrderBook } from "./order-book.js";
import { allocateMessages, LEVEL_WIDTH, type Messages, type Sequence, sliceRows } from "./sequence.js";

/** A sequence that has messages, and so times. */
export interface OrderFlow extends Sequence {
  timeNs: Float64Array;
  messages: Messages;
}

export function hasMessages(sequence: Sequence): sequence is OrderFlow {
  return sequence.messages !== undefined && sequence.timeNs !== undefined;
}

/** Records messages, each with the state of the book after it. */
export class Tape {
  /** Rows recorded and not yet taken. */
  rows = 0;
  readonly #book: OrderBook;
  /** Rows from `#start` up to `#end` are the ones not yet taken. */
  #columns: OrderFlow;
  #start = 0;
  #end = 0;

  /** Recording is fastest when `capacity` is about the number of rows taken at a time. */
  constructor(
    book: OrderBook,
    readonly levels: number,
    readonly capacity: number = 8192,
  ) {
    this.#book = book;
    this.#columns = allocateFlow(0, levels);
  }

  /** Call it after the book has changed. */
  record(timeNs: number, type: number, orderId: number, size: number, price: number, direction: number): void {
    if (this.#end === this.#columns.rows) this.#grow();
    const row = this.#end++;
    const columns = this.#columns;
    const { messages } = columns;
    columns.timeNs[row] = timeNs;
    messages.type[row] = type;
    messages.orderId[row] = orderId;
    messages.size[row] = size;
    messages.price[row] = price;
    messages.direction[row] = direction;
    this.#book.snapshot(columns.book, row, this.levels);
    this.rows++;
  }

  /** Hands over the oldest `rows` rows, by default all. Later recording leaves them alone. */
  take(rows: number = this.rows): OrderFlow {
    const from = this.#start;
    this.#start += rows;
    this.rows -= rows;
    return sliceRows(this.#columns, from, this.#start) as OrderFlow;
  }

  /** Moves the rows not yet taken to new columns. */
  #grow(): void {
    const columns = allocateFlow(Math.max(this.capacity, 2 * this.rows, 1), this.levels);
    if (this.rows > 0) copyRows(sliceRows(this.#columns, this.#start, this.#end), columns, 0);
    this.#columns = columns;
    this.#start = 0;
    this.#end = this.rows;
  }
}

export function allocateFlow(rows: number, levels: number): OrderFlow {
  const book = new Float64Array(rows * levels * LEVEL_WIDTH);
  return { rows, levels, book, timeNs: new Float64Array(rows), messages: allocateMessages(rows) };
}

/** Writes all of `piece` into `target`, which has the same columns, from row `at` on. */
export function copyRows(piece: Sequence, target: Sequence, at: number): void {
  target.book.set(piece.book, at * piece.levels * LEVEL_WIDTH);
  if (piece.timeNs) target.timeNs?.set(piece.timeNs, at);
  for (const [name, column] of Object.entries(piece.messages ?? {})) {
    target.messages?.[name as keyof Messages].set(column, at);
  }
}
