import { bestMatch } from "./matching-engine.js";
import { ASK, BID, type Level, OrderBook, tidySize } from "./order-book.js";
import { ASK_PRICE, BID_PRICE, EXECUTION, LEVEL_WIDTH, LIMIT_ORDER, type Messages, type Sequence } from "./sequence.js";

/**
 * Why a message could not be applied as written, and what happened instead:
 * - `unusable`: no side, price or size above 0. Skipped.
 * - `unknownOrder`: neither that order nor anonymous size rests at that price. Skipped.
 * - `oversized`: it takes more than rests there. Capped.
 * - `duplicateId`: a new order has the id of a resting one. It rests as anonymous size.
 * - `marketable`: a new order crosses the book. It trades, and what is left rests.
 */
export type ReplayFault = "unusable" | "unknownOrder" | "oversized" | "duplicateId" | "marketable";

/** Rebuilds books from LOBSTER messages. Both methods take one sequence in consecutive pieces. */
export class Replay {
  readonly book = new OrderBook();
  /** What `rebuild` met. `firstRow` counts from 0 over all the pieces given to it. */
  readonly faults = new Map<ReplayFault, { count: number; firstRow: number }>();
  #rows = 0;

  /**
   * Follows rows whose books are known, such as a prompt; a single book row seeds the book. Afterwards the visible
   * levels equal the last row's, orders that arrived have their ids and places, the rest of each level is one anonymous
   * order at its front, and levels that left the view are as last seen.
   */
  follow(sequence: Sequence): void {
    const { messages, rows } = sequence;
    for (let row = messages ? 0 : Math.max(0, rows - 1); row < rows; row++) {
      if (messages) this.#apply(messages, row, false);
      // A message changes its own side alone.
      const side = messages && row > 0 && row < rows - 1 ? messages.direction[row] : 0;
      if (side !== BID) this.#align(sequence, row, ASK, ASK_PRICE);
      if (side !== ASK) this.#align(sequence, row, BID, BID_PRICE);
    }
  }

  /** Applies the messages and returns a Sequence's `book`: one row of `levels` levels after each. */
  rebuild(messages: Messages, levels: number): Float64Array {
    const rows = messages.type.length;
    const book = new Float64Array(rows * levels * LEVEL_WIDTH);
    for (let row = 0; row < rows; row++) {
      const fault = this.#apply(messages, row, true);
      if (fault) this.#count(fault, this.#rows + row);
      this.book.snapshot(book, row, levels);
    }
    this.#rows += rows;
    return book;
  }

  #count(fault: ReplayFault, row: number): void {
    const entry = this.faults.get(fault);
    if (entry) entry.count++;
    else this.faults.set(fault, { count: 1, firstRow: row });
  }

  #apply(messages: Messages, row: number, trading: boolean): ReplayFault | undefined {
    const type = messages.type[row];
    if (type > EXECUTION) return undefined;
    const id = messages.orderId[row];
    const direction = messages.direction[row];
    const price = messages.price[row];
    const size = tidySize(messages.size[row]);
    const usable = size > 0 && Number.isFinite(size + price) && (direction === BID || direction === ASK);
    if (!usable || type < LIMIT_ORDER) return "unusable";
    if (type === LIMIT_ORDER) return this.#add(id, direction, price, size, trading);

    const { book } = this;
    const order = book.find(id);
    if (order && order.level.price === price && order.level.direction === direction) {
      return book.reduce(order, size) < size ? "oversized" : undefined;
    }
    const level = book.levelAt(direction, price);
    const left = level ? this.#drain(level, size, type === EXECUTION) : size;
    if (left === 0) return undefined;
    return left === size ? "unknownOrder" : "oversized";
  }

  #add(id: number, direction: number, price: number, size: number, trading: boolean): ReplayFault | undefined {
    const { book } = this;
    let left = size;
    while (trading && left > 0) {
      const match = bestMatch(book, direction, price);
      if (!match) break;
      left = tidySize(left - book.reduce(match, left));
    }
    const duplicate = book.find(id) !== undefined;
    if (left > 0) book.add(duplicate ? Number.NaN : id, direction, price, left);
    if (left < size) return "marketable";
    return duplicate ? "duplicateId" : undefined;
  }

  /** Takes `size` from the front of a queue, from anonymous orders alone unless `named`. Returns what is still owed. */
  #drain(level: Level, size: number, named: boolean): number {
    let left = size;
    for (let order = level.first; order && left > 0; order = order.behind) {
      if (named || Number.isNaN(order.id)) left = tidySize(left - this.book.reduce(order, left));
    }
    return left;
  }

  /** Makes one side agree with a book row as far as the row shows it. */
  #align({ book: rows, levels }: Sequence, row: number, direction: number, column: number): void {
    const { book } = this;
    let rank = 0;
    for (let at = row * levels * LEVEL_WIDTH + column, shown = 0; shown < levels; shown++, at += LEVEL_WIDTH) {
      const price = rows[at];
      const size = tidySize(rows[at + 1]);
      // An empty level says that nothing rests further out.
      const empty = Number.isNaN(price);
      let level = book.level(direction, rank);
      while (level && (empty || (level.price - price) * direction > 0)) {
        this.#drain(level, Number.POSITIVE_INFINITY, true);
        level = book.level(direction, rank);
      }
      if (empty) return;
      const held = level?.price === price ? level.size : 0;
      if (held < size) book.addOldest(direction, price, size - held);
      else if (level && held > size) this.#drain(level, this.#drain(level, tidySize(held - size), false), true);
      if (size > 0) rank++;
    }
  }
}
