import { MatchingEngine } from "../market/matching-engine.js";
import { ASK, BID, type Level, type Order, type OrderBook, tidySize } from "../market/order-book.js";
import { Replay } from "../market/replay.js";
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH, NS_PER_SECOND, type Sequence } from "../market/sequence.js";
import type { Random } from "../stats/random.js";
import type { Repairs, Rollout, Sampler } from "./generator.js";

/** The unit of size, and the usual size of an order. */
export interface OrderSizes {
  lot: number;
  typical: number;
}

const PIECE_ROWS = 4096;
/** Room for the fills of a market order that runs past the end of a piece. */
const SPARE_ROWS = 8;
/** A cancel picks among this many of a queue's youngest orders, so that its cost does not grow with the queue. */
const CANCEL_REACH = 32;
const MOST_PIECES = 256;

/**
 * The market of one rollout: the matching engine, started from a prompt and kept valid.
 *
 * A prompt whose side shows all its levels hides a deeper book. There the venue keeps one level out of view at all
 * times, with a gap and a size drawn from the prompt's outer levels; it comes into view without a message, as in a
 * LOBSTER file. On any side, an event that would remove the last order is refused.
 */
export class Venue {
  readonly engine: MatchingEngine;
  readonly book: OrderBook;
  readonly random: Random;
  readonly #prompt: Sequence;
  /** Prices stay above 0 unless the prompt's do not. */
  readonly #floor: number;
  readonly #deepBids: boolean;
  readonly #deepAsks: boolean;
  #clockNs: number;

  constructor(
    { prompt, random }: Rollout,
    readonly sizes: OrderSizes,
    readonly repairs: Repairs,
    capacity: number,
  ) {
    const replay = new Replay();
    replay.follow(prompt);
    this.book = replay.book;
    this.random = random;
    this.engine = new MatchingEngine(prompt.levels, capacity, this.book);
    this.engine.nextId = firstFreeId(prompt);
    this.#prompt = prompt;
    this.#clockNs = prompt.timeNs?.findLast(Number.isFinite) ?? 0;
    this.#floor = this.best(BID) > 0 ? 0 : Number.NEGATIVE_INFINITY;
    this.#deepBids = this.book.depth(BID) >= prompt.levels;
    this.#deepAsks = this.book.depth(ASK) >= prompt.levels;
    for (const direction of [BID, ASK]) {
      for (let rank = 0; rank < this.book.depth(direction); rank++) this.#split(this.level(direction, rank));
      this.#deepen(direction);
    }
  }

  level(direction: number, rank: number): Level {
    return this.book.level(direction, rank) as Level;
  }

  best(direction: number): number {
    return this.level(direction, 0).price;
  }

  /** Moves the clock to the next event. */
  advance(seconds: number): void {
    this.#clockNs += seconds * NS_PER_SECOND;
    this.engine.timeNs = Math.ceil(this.#clockNs);
    this.repairs.events++;
  }

  /** Whether a limit order at `price` would rest without trading. */
  canRest(direction: number, price: number): boolean {
    return price > this.#floor && (this.best(-direction) - price) * direction > 0;
  }

  /** Trades up to `size` of the first order at the best price. */
  execute(direction: number, size: number): void {
    const order = this.level(direction, 0).first as Order;
    if (this.#refuses(order, size)) return;
    this.engine.execute(order, size);
    this.#deepen(direction);
  }

  /** Deletes a random order of the level. */
  delete(level: Level): void {
    const order = this.#pick(level);
    if (this.#refuses(order, order.size)) return;
    this.engine.cancel(order);
    this.#deepen(level.direction);
  }

  /** Cancels `size` of a random order of the level that is larger. Failing that, as much as one can spare, or all. */
  trim(level: Level, size: number): void {
    let largest = this.#pick(level);
    for (let order = level.last, n = 0; order && n < CANCEL_REACH && largest.size <= size; order = order.ahead, n++) {
      if (order.size > largest.size) largest = order;
    }
    if (largest.size <= size) this.repairs.repaired++;
    const taken = largest.size > size ? size : tidySize(largest.size - this.sizes.lot);
    if (taken > 0) this.engine.cancel(largest, taken);
    else this.delete(level);
  }

  #pick(level: Level): Order {
    let order = level.last as Order;
    for (let n = this.random.integer(Math.min(level.orders, CANCEL_REACH)); n > 0; n--) order = order.ahead as Order;
    return order;
  }

  #refuses({ level, size: resting }: Order, size: number): boolean {
    const empties = size >= resting && level.orders === 1 && this.book.depth(level.direction) === 1;
    if (empties) this.repairs.redrawn++;
    return empties;
  }

  /** Cuts anonymous size into orders of the usual size, or a single deletion would take a whole queue. */
  #split(level: Level): void {
    const { lot, typical } = this.sizes;
    for (let order = level.first; order && Number.isNaN(order.id); order = order.behind) {
      for (let pieces = Math.min(MOST_PIECES, Math.floor(order.size / typical)); pieces > 1; pieces--) {
        const size = tidySize(lot * Math.floor(order.size / pieces / lot));
        if (size > 0) this.book.addOldest(level.direction, level.price, this.book.reduce(order, size));
      }
    }
  }

  #deepen(direction: number): void {
    const { book: rows, levels, rows: count } = this.#prompt;
    const depth = this.book.depth(direction);
    if (depth > levels || !(direction === BID ? this.#deepBids : this.#deepAsks)) return;
    const rank = levels - 1 - this.random.integer(Math.ceil(levels / 3));
    const column = rank * LEVEL_WIDTH + (direction === BID ? BID_PRICE : ASK_PRICE);
    let at = this.random.integer(count) * levels * LEVEL_WIDTH + column;
    if (!(rows[at + 1] > 0)) at = (count - 1) * levels * LEVEL_WIDTH + column;
    const gap = (rank > 0 && Math.round(Math.abs(rows[at] - rows[at - LEVEL_WIDTH]))) || 1;
    const price = Math.round(this.level(direction, depth - 1).price) - direction * gap;
    if (price <= this.#floor) return;
    this.#split(this.book.add(Number.NaN, direction, price, rows[at + 1] || this.sizes.lot).level);
    this.repairs.deepLevels++;
  }
}

/** Above the prompt's ids, as far as a double can count on from there. */
function firstFreeId({ messages }: Sequence): number {
  const ids = messages?.orderId ?? [];
  let last = 0;
  for (let row = 0; row < ids.length; row++) if (ids[row] > last && ids[row] < 2 ** 52) last = ids[row];
  return last + 1;
}

/** A sampler for a model that acts one event at a time. `start` returns the function that draws a rollout's next event. */
export function eventSampler(sizes: OrderSizes, start: (venue: Venue, prompt: Sequence) => () => void): Sampler {
  return {
    async *sample(batch, rows, repairs) {
      function* pieces(rollout: Rollout): Iterator<Sequence, Sequence> {
        const venue = new Venue(rollout, sizes, repairs, Math.min(rows, PIECE_ROWS) + SPARE_ROWS);
        const step = start(venue, rollout.prompt);
        const { tape } = venue.engine;
        for (let left = rows; ; left -= PIECE_ROWS) {
          while (tape.rows < Math.min(left, PIECE_ROWS)) step();
          // Returning the last piece frees the book at once.
          if (left <= PIECE_ROWS) return tape.take(left);
          yield tape.take(PIECE_ROWS);
        }
      }
      const runs = batch.map(pieces);
      for (let done = 0; done < rows; done += PIECE_ROWS) yield runs.map((run) => run.next().value);
    },
  };
}
