import { OrderIndex } from "./order-index.js";
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH } from "./sequence.js";

/** The side of a resting order, as LOBSTER writes it. */
export const BID = 1;
export const ASK = -1;

/** Up to this many levels are moved faster by a loop than by `splice`. */
const SHORT_MOVE = 24;
const SAVED_WIDTH = 4;

/** A resting order. Only its book changes it. */
export interface Order {
  /** NaN for anonymous size, which a book row shows but no message announced. */
  id: number;
  size: number;
  readonly level: Level;
  ahead: Order | undefined;
  behind: Order | undefined;
  sameBucket: Order | undefined;
}

/** The queue at one price, oldest order first. */
export interface Level {
  readonly direction: number;
  readonly price: number;
  size: number;
  orders: number;
  first: Order | undefined;
  last: Order | undefined;
}

/** Sums of fractional sizes are kept to nine decimals, so that 0.1 + 0.2 − 0.3 leaves nothing. */
export function tidySize(size: number): number {
  return Number.isInteger(size) ? size : Math.round(size * 1e9) / 1e9;
}

/**
 * Resting orders in price-time priority. Prices are any numbers, on a grid or not. Nothing here trades, so the book may
 * cross, as it does in an auction; `MatchingEngine` adds the trading.
 */
export class OrderBook {
  /** The best level is last, where inserting and removing move little. */
  readonly #bids: Level[] = [];
  readonly #asks: Level[] = [];
  #orders = new OrderIndex<Order>();

  /** The number of occupied prices on a side. */
  depth(direction: number): number {
    return this.#side(direction).length;
  }

  /** Rank 0 is the best price. */
  level(direction: number, rank: number): Level | undefined {
    const side = this.#side(direction);
    return rank < side.length ? side[side.length - 1 - rank] : undefined;
  }

  /** The number of levels on the side that are better than `price`. */
  rank(direction: number, price: number): number {
    const side = this.#side(direction);
    const last = side.length - 1;
    // Most orders are near the best price, so the search gallops outward from there before it bisects.
    let low = 0;
    let high = 1;
    while (high <= last && (side[last - high].price - price) * direction > 0) {
      low = high + 1;
      high *= 4;
    }
    high = Math.min(high, side.length);
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((side[last - middle].price - price) * direction > 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  levelAt(direction: number, price: number): Level | undefined {
    const level = this.level(direction, this.rank(direction, price));
    return level?.price === price ? level : undefined;
  }

  find(id: number): Order | undefined {
    return this.#orders.find(id);
  }

  /** Rests a size above 0 at the back of its queue. `id` is one not in the book, or NaN for anonymous size. */
  add(id: number, direction: number, price: number, size: number): Order {
    const level = this.#levelFor(direction, price);
    const order = link(level, size, level.last, undefined);
    if (!Number.isNaN(id)) this.name(order, id);
    return order;
  }

  /** Rests anonymous size at the front of its queue, since it is older than any order that was seen to arrive. */
  addOldest(direction: number, price: number, size: number): void {
    const level = this.#levelFor(direction, price);
    link(level, size, undefined, level.first);
  }

  /** Gives an anonymous order an id that is not in the book. */
  name(order: Order, id: number): void {
    order.id = id;
    this.#orders.add(order);
  }

  /** Takes up to `size` from a resting order, which keeps its place or leaves at 0. Returns the size taken. */
  reduce(order: Order, size: number): number {
    const { level } = order;
    const left = size < order.size ? tidySize(order.size - size) : 0;
    const taken = left > 0 ? size : order.size;
    level.size = tidySize(level.size - (order.size - left));
    order.size = left;
    if (left === 0) this.#unlink(order);
    return taken;
  }

  /** A smaller size at the same price keeps the order's place. Any other change queues it anew; size 0 removes it. */
  modify(order: Order, price: number, size: number): void {
    const keepsPlace = price === order.level.price && size <= order.size;
    this.reduce(order, keepsPlace ? order.size - size : order.size);
    if (!keepsPlace && size > 0) this.add(order.id, order.level.direction, price, size);
  }

  clear(): void {
    this.#bids.length = 0;
    this.#asks.length = 0;
    this.#orders = new OrderIndex();
  }

  /** Every order as its id, direction, price and size: the worst levels first, and each in its queue's order. */
  save(): Float64Array {
    const values: number[] = [];
    for (const { direction, price, first } of [...this.#bids, ...this.#asks]) {
      for (let order = first; order; order = order.behind) values.push(order.id, direction, price, order.size);
    }
    return new Float64Array(values);
  }

  restore(saved: Float64Array): void {
    this.clear();
    for (let at = 0; at < saved.length; at += SAVED_WIDTH)
      this.add(saved[at], saved[at + 1], saved[at + 2], saved[at + 3]);
  }

  /** Writes the best `levels` levels into row `row` of a Sequence's `book`. */
  snapshot(book: Float64Array, row: number, levels: number): void {
    const at = row * levels * LEVEL_WIDTH;
    writeSide(this.#asks, book, at + ASK_PRICE, levels);
    writeSide(this.#bids, book, at + BID_PRICE, levels);
  }

  #side(direction: number): Level[] {
    return direction === BID ? this.#bids : this.#asks;
  }

  #levelFor(direction: number, price: number): Level {
    const side = this.#side(direction);
    const at = side.length - this.rank(direction, price);
    if (at > 0 && side[at - 1].price === price) return side[at - 1];
    const level: Level = { direction, price, size: 0, orders: 0, first: undefined, last: undefined };
    if (side.length - at > SHORT_MOVE) side.splice(at, 0, level);
    else {
      for (let i = side.length; i > at; i--) side[i] = side[i - 1];
      side[at] = level;
    }
    return level;
  }

  #unlink(order: Order): void {
    const { id, level, ahead, behind } = order;
    if (ahead) ahead.behind = behind;
    else level.first = behind;
    if (behind) behind.ahead = ahead;
    else level.last = ahead;
    if (!Number.isNaN(id)) this.#orders.remove(order);
    if (--level.orders > 0) return;
    const side = this.#side(level.direction);
    const at = side.length - 1 - this.rank(level.direction, level.price);
    if (side.length - at > SHORT_MOVE) side.splice(at, 1);
    else {
      for (let i = at + 1; i < side.length; i++) side[i - 1] = side[i];
      side.pop();
    }
  }
}

/** A new anonymous order between two neighbours of a queue. */
function link(level: Level, size: number, ahead: Order | undefined, behind: Order | undefined): Order {
  const order: Order = { id: Number.NaN, size: tidySize(size), level, ahead, behind, sameBucket: undefined };
  if (ahead) ahead.behind = order;
  else level.first = order;
  if (behind) behind.ahead = order;
  else level.last = order;
  level.orders++;
  level.size = tidySize(level.size + order.size);
  return order;
}

function writeSide(side: readonly Level[], book: Float64Array, from: number, levels: number): void {
  const end = from + levels * LEVEL_WIDTH;
  let at = from;
  for (let i = side.length - 1; i >= 0 && at < end; i--, at += LEVEL_WIDTH) {
    book[at] = side[i].price;
    book[at + 1] = side[i].size;
  }
  for (; at < end; at += LEVEL_WIDTH) {
    book[at] = Number.NaN;
    book[at + 1] = 0;
  }
}
