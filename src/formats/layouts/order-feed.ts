import { bestMatch } from "../../market/matching-engine.js";
import { ASK, BID, type Order, OrderBook } from "../../market/order-book.js";
import {
  CROSS_TRADE,
  DELETION,
  EXECUTION,
  HIDDEN_EXECUTION,
  LIMIT_ORDER,
  type Messages,
  PARTIAL_CANCEL,
} from "../../market/sequence.js";
import { errorAt } from "../errors.js";
import type { Batch } from "../table.js";
import { Feed } from "./feed.js";

const [ADD, CANCEL, MODIFY, CLEAR, TRADE, FILL, NONE] = [0, 1, 2, 3, 4, 5, 6];
export const ACTIONS = { a: ADD, c: CANCEL, m: MODIFY, r: CLEAR, t: TRADE, f: FILL, n: NONE };
const TOP_OF_BOOK_OR_LEVEL_FLAGS = 64 | 16;
export const SNAPSHOT_FLAG = 32;
const GAP_FLAG = 4;
const END_OF_EVENT_FLAG = 128;

interface Open {
  /** Size filled and not yet taken from the book, by order id. */
  filled: Map<number, number>;
  /** The last trade, while its fills are listed. `aggressor` is NaN where there is none. */
  trade: { price: number; size: number; aggressor: number; hidden: number; auction: boolean } | undefined;
  /**
   * CME lists a new order before the removal of those that it traded with. An order that crosses the book therefore
   * waits for the end of its event, so that no row shows a state that never stood.
   */
  waiting: Map<number, { side: number; price: number; size: number; line: number }>;
}

/**
 * Databento's market-by-order records as LOBSTER messages. A trade (T) and its fills (F) leave the book alone; the
 * cancel (C) or modification (M) that follows a fill at the same time is the execution. Size that trades without
 * leaving the book is a hidden execution.
 */
export class OrderFeed extends Feed<Open> {
  protected readonly book = new OrderBook();
  protected open: Open = { filled: new Map(), trade: undefined, waiting: new Map() };

  close(): void {
    this.#closeTrade();
    this.#admit();
  }

  protected closingRows(): number {
    const { trade, waiting } = this.open;
    return waiting.size + (trade && (trade.auction || trade.hidden > 0) ? 1 : 0);
  }

  applyRows({ fields, lines }: Batch, times: Float64Array, from: number, to: number): number {
    const { action, side, price, size, orderId, flags } = fields;
    const { filled, waiting } = this.open;
    let row = from;
    do {
      const flag = flags ? flags[row] : 0;
      if (action[row] !== FILL) this.#closeTrade();
      if (times[row] !== this.timeNs && filled.size > 0) filled.clear();
      if (waiting.size > 0 && (times[row] !== this.timeNs || action[row] === CLEAR || waiting.has(orderId[row])))
        this.#admit();
      this.timeNs = times[row];
      this.line = lines[row];
      this.recording = (flag & SNAPSHOT_FLAG) === 0;
      if (flag & GAP_FLAG) this.report("possible-gap");
      if (flag & TOP_OF_BOOK_OR_LEVEL_FLAGS && action[row] <= MODIFY) {
        throw errorAt(this.file, this.line, "this feed lists price levels, not orders. Use its MBP-10 schema.");
      }
      this.#applyRecord(action[row], orderId[row], side[row], price[row], size[row]);
      if (waiting.size > 0 && flag & (END_OF_EVENT_FLAG | SNAPSHOT_FLAG)) this.#admit();
    } while (++row < to && !this.full);
    return row;
  }

  #record(type: number, orderId: number, size: number, price: number, direction: number): void {
    const row = this.recordBook();
    if (row < 0) return;
    const messages = this.sheet.messages as Messages;
    messages.type[row] = type;
    messages.orderId[row] = orderId;
    messages.size[row] = size;
    messages.price[row] = price;
    messages.direction[row] = direction;
  }

  #applyRecord(action: number, id: number, side: number, price: number, size: number): void {
    const usable = size >= 0 && size < Number.POSITIVE_INFINITY && (action === CANCEL || !Number.isNaN(price));
    if (action === NONE) return;
    if (action === CLEAR) this.book.clear();
    else if (!usable || Number.isNaN(action)) this.report("unusable-record");
    else if (action === TRADE) this.open.trade = { price, size, aggressor: side, hidden: size, auction: false };
    else if (action === FILL) this.#fill(id, side, size);
    else if (action === CANCEL) this.#cancel(this.book.find(id), size);
    else if (action === MODIFY) this.#modify(id, side, price, size);
    else {
      const twin = this.book.find(id);
      if (twin) this.report("duplicate-id");
      if (twin) this.#remove(twin, twin.size);
      this.#add(id, side, price, size);
    }
  }

  #add(id: number, side: number, price: number, size: number): void {
    if ((side !== BID && side !== ASK) || size === 0) this.report("unusable-record");
    else if (bestMatch(this.book, side, price)) this.open.waiting.set(id, { side, price, size, line: this.line });
    else this.#rest(id, side, price, size);
  }

  #rest(id: number, side: number, price: number, size: number): void {
    this.book.add(id, side, price, size);
    this.#record(LIMIT_ORDER, id, size, price, side);
  }

  #admit(): void {
    for (const [id, { side, price, size, line }] of this.open.waiting) {
      this.line = line;
      this.#rest(id, side, price, size);
    }
    this.open.waiting.clear();
  }

  #remove(order: Order, size: number, executed: boolean = false): void {
    const taken = this.book.reduce(order, size);
    const type = executed ? EXECUTION : order.size === 0 ? DELETION : PARTIAL_CANCEL;
    this.#record(type, order.id, taken, order.level.price, order.level.direction);
  }

  /** Executes what was filled of an order, up to `most`, and returns that size. */
  #execute(order: Order, most: number): number {
    const filled = this.open.filled.size > 0 ? (this.open.filled.get(order.id) ?? 0) : 0;
    const size = Math.min(filled, most, order.size);
    if (size > 0) {
      this.open.filled.set(order.id, filled - size);
      this.#remove(order, size, true);
    }
    return size;
  }

  #cancel(order: Order | undefined, size: number): void {
    if (!order || size > order.size) this.report(order ? "oversized" : "unknown-order");
    const left = order ? size - this.#execute(order, size) : 0;
    if (order && left > 0 && order.size > 0) this.#remove(order, left);
  }

  /** A smaller size at the same price is a partial cancel. Any other change loses the order its place: a deletion and a new order. */
  #modify(id: number, side: number, price: number, size: number): void {
    const order = this.book.find(id);
    if (order) this.#execute(order, order.size);
    const keepsPlace = order !== undefined && order.level.price === price && size <= order.size;
    const removed = keepsPlace ? order.size - size : (order?.size ?? 0);
    if (order && removed > 0) this.#remove(order, removed);
    if (!keepsPlace && size > 0)
      this.#add(id, Number.isNaN(side) ? (order?.level.direction ?? side) : side, price, size);
  }

  #fill(id: number, side: number, size: number): void {
    const order = this.book.find(id);
    const trade = this.open.trade;
    if (trade && Number.isNaN(side)) trade.auction = true;
    // A resting order that is moved across the spread is listed among the fills of its own trade.
    if (!order || order.level.direction === trade?.aggressor) return;
    const before = this.open.filled.get(id) ?? 0;
    const visible = Math.min(size, order.size - before);
    this.open.filled.set(id, before + visible);
    if (trade) trade.hidden -= visible;
  }

  #closeTrade(): void {
    const trade = this.open.trade;
    if (!trade) return;
    this.open.trade = undefined;
    const { price, size, aggressor, hidden, auction } = trade;
    const [ask, bid] = [this.book.level(ASK, 0)?.price, this.book.level(BID, 0)?.price];
    const nearer = ask !== undefined && (bid === undefined || ask - price < price - bid) ? ASK : BID;
    if (auction) this.#record(CROSS_TRADE, this.reading.keepCodes ? -1 : Number.NaN, size, price, ASK);
    else if (hidden > 0)
      this.#record(HIDDEN_EXECUTION, 0, hidden, price, Number.isNaN(aggressor) ? nearer : -aggressor);
  }
}
