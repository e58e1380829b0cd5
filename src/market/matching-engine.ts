import { type Order, OrderBook, tidySize } from "./order-book.js";
import { DELETION, EXECUTION, LIMIT_ORDER, PARTIAL_CANCEL } from "./sequence.js";
import { Tape } from "./tape.js";

/**
 * Turns orders into valid LOBSTER rows by price-time priority. `direction` is the side of the order given: `BID` buys.
 * Sizes are above 0. The book never crosses, and every row changes it by exactly what its message says.
 */
export class MatchingEngine {
  readonly tape: Tape;
  /** The time written on the next rows. */
  timeNs = 0;
  /** New orders count up from here. */
  nextId = 1;

  /** The tape records `levels` levels and is taken about `capacity` rows at a time. */
  constructor(
    levels: number,
    capacity?: number,
    readonly book: OrderBook = new OrderBook(),
  ) {
    this.tape = new Tape(book, levels, capacity);
  }

  /** Trades as far as `price` allows and rests what is left, which it returns. */
  limit(direction: number, price: number, size: number): Order | undefined {
    const left = this.market(direction, size, price);
    if (left === 0) return undefined;
    const order = this.book.add(this.#newId(), direction, price, left);
    this.#record(LIMIT_ORDER, order, left);
    return order;
  }

  /** Writes one execution per resting order hit, at `worstPrice` or better. Returns the size left unfilled. */
  market(direction: number, size: number, worstPrice: number = direction * Number.POSITIVE_INFINITY): number {
    let left = size;
    while (left > 0) {
      const order = bestMatch(this.book, direction, worstPrice);
      if (!order) break;
      left = tidySize(left - this.execute(order, left));
    }
    return left;
  }

  /** Trades up to `size` of one resting order. Returns the size traded. */
  execute(order: Order, size: number): number {
    const taken = this.#take(order, size);
    this.#record(EXECUTION, order, taken);
    return taken;
  }

  /** Cancels up to `size`: a deletion if that empties the order, otherwise a partial cancel. Returns the size removed. */
  cancel(order: Order, size: number = order.size): number {
    const taken = this.#take(order, size);
    this.#record(order.size === 0 ? DELETION : PARTIAL_CANCEL, order, taken);
    return taken;
  }

  #take(order: Order, size: number): number {
    if (Number.isNaN(order.id)) this.book.name(order, this.#newId());
    return this.book.reduce(order, size);
  }

  #newId(): number {
    while (this.book.find(this.nextId)) this.nextId++;
    return this.nextId++;
  }

  #record(type: number, { id, level }: Order, size: number): void {
    this.tape.record(this.timeNs, type, id, size, level.price, level.direction);
  }
}

/** The resting order that an order on side `direction` at `price` would trade with first. */
export function bestMatch(book: OrderBook, direction: number, price: number): Order | undefined {
  const best = book.level(-direction, 0);
  return best && (price - best.price) * direction >= 0 ? best.first : undefined;
}
