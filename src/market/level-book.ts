import { BID } from "./order-book.js";
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH } from "./sequence.js";

/** Up to this many values are moved faster by a loop than by `copyWithin`. */
const SHORT_MOVE = 48;

/** Prices and sizes in turn. The best level is last, where inserting and removing move little. */
class Side {
  values: Float64Array = new Float64Array(256);
  length = 0;

  constructor(readonly direction: number) {}

  set(price: number, size: number): void {
    if (this.length === this.values.length) this.load(this.values);
    const { values, length } = this;
    const at = this.#placeOf(price);
    if (at === 0 || values[at - 2] !== price) {
      if (size === 0) return;
      if (length - at > SHORT_MOVE) values.copyWithin(at + 2, at, length);
      else for (let i = length - 1; i >= at; i--) values[i + 2] = values[i];
      values[at] = price;
      values[at + 1] = size;
      this.length += 2;
    } else if (size > 0) values[at - 1] = size;
    else {
      if (length - at > SHORT_MOVE) values.copyWithin(at - 2, at, length);
      else for (let i = at; i < length; i++) values[i - 2] = values[i];
      this.length -= 2;
    }
  }

  /** Takes a copy of the values, with room for more. */
  load(values: Float64Array): void {
    this.values = new Float64Array(2 * values.length + 256);
    this.values.set(values);
    this.length = values.length;
  }

  write(book: Float64Array, from: number, levels: number): void {
    const { values } = this;
    for (let i = this.length - 2, at = from, end = from + levels * LEVEL_WIDTH; at < end; i -= 2, at += LEVEL_WIDTH) {
      book[at] = i < 0 ? Number.NaN : values[i];
      book[at + 1] = i < 0 ? 0 : values[i + 1];
    }
  }

  /** Where the levels that are better than `price` start. */
  #placeOf(price: number): number {
    const { values, direction } = this;
    let high = this.length >> 1;
    let low = 0;
    // Most updates are near the best price, where a walk is quicker than bisection.
    for (const near = Math.max(0, high - SHORT_MOVE / 2); high > near; high--)
      if ((values[2 * high - 2] - price) * direction <= 0) return 2 * high;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((values[2 * middle] - price) * direction > 0) high = middle;
      else low = middle + 1;
    }
    return 2 * low;
  }
}

/** The total size at each price, for feeds that name no orders. */
export class LevelBook {
  readonly #bids = new Side(BID);
  readonly #asks = new Side(-BID);

  /** A size of 0 removes the level. */
  set(direction: number, price: number, size: number): void {
    (direction === BID ? this.#bids : this.#asks).set(price, size);
  }

  clear(): void {
    this.#bids.length = 0;
    this.#asks.length = 0;
  }

  /** The number of the bids' values, the bids' values, and the asks'. */
  save(): Float64Array {
    const [bids, asks] = [this.#bids, this.#asks].map(({ values, length }) => values.subarray(0, length));
    return new Float64Array([bids.length, ...bids, ...asks]);
  }

  restore(saved: Float64Array): void {
    this.#bids.load(saved.subarray(1, 1 + saved[0]));
    this.#asks.load(saved.subarray(1 + saved[0]));
  }

  /** Writes the best `levels` levels into row `row` of a Sequence's `book`. */
  snapshot(book: Float64Array, row: number, levels: number): void {
    const at = row * levels * LEVEL_WIDTH;
    this.#asks.write(book, at + ASK_PRICE, levels);
    this.#bids.write(book, at + BID_PRICE, levels);
  }
}
