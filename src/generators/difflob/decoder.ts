// From the network's frames back to valid books.
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH } from "../../market/sequence.js";
import type { Repairs } from "../generator.js";
import { type Book, gapAt, midOf, SIDES, type Side, sizeAt, volumes } from "./books.js";
import { type Codec, cellAt, centreAt, type Mark, markOf, PRICE, type Scales, SIZE } from "./frames.js";

/** What it costs to move the marked event by a level, where changing its kind or its direction costs 1. */
const LEVEL_PRICE = 0.4;
/** The cost of a squared miss in each number of the `outline`. */
const PULL = [2, 3, 3];

/** A change to the marked event. */
interface Choice {
  otherKind: boolean;
  otherWay: boolean;
  away: number;
  price: number;
}

/** The cheapest first. */
function choicesOf(levels: number): Choice[] {
  const choices = Array.from({ length: 4 * (2 * levels - 1) }, (_, i) => {
    const away = (i >> 2) - levels + 1;
    return {
      otherKind: (i & 1) > 0,
      otherWay: (i & 2) > 0,
      away,
      price: Number(i % 4 > 0) + LEVEL_PRICE * Math.abs(away),
    };
  });
  return choices.sort((a, b) => a.price - b.price);
}

/** The logarithms of the spread, and of the ticks that a side spans and the size that it holds. */
function outline(book: Book, side: Side): number[] {
  const last = book.length - LEVEL_WIDTH + side.column;
  const held = volumes(book)[SIDES.indexOf(side)];
  return [gapAt(book, side, 0), 1 + Math.abs(book[last] - book[side.column]), held].map(Math.log);
}

export class Decoder {
  readonly #choices: Choice[];
  readonly #levels: number;

  constructor(
    readonly codec: Codec,
    readonly scales: Scales,
  ) {
    this.#levels = codec.levels;
    this.#choices = choicesOf(codec.levels);
  }

  waitNs(frame: Float32Array): number {
    return Math.max(0, Math.round(this.scales.waitNs.value(frame[centreAt(this.#levels, SIZE)])));
  }

  /** The book that the frame shows, as the paper reads it: the mid moves, and the gaps add up outward from there. */
  snapshot(before: Book, frame: Float32Array): Book {
    const book = new Float64Array(before.length);
    const spread = Math.round((this.#gap(frame, SIDES[0], 0) + this.#gap(frame, SIDES[1], 0)) / 2);
    const bid = midOf(before) + this.scales.move.value(frame[centreAt(this.#levels, PRICE)]) - spread / 2;
    // A half tick goes to the side of the old bid, so that rounding adds no drift.
    book[BID_PRICE] = bid > before[BID_PRICE] ? Math.floor(bid) : Math.ceil(bid);
    if (before[BID_PRICE] > 0) book[BID_PRICE] = Math.max(1, book[BID_PRICE]);
    book[ASK_PRICE] = book[BID_PRICE] + spread;
    for (const side of SIDES) {
      book[side.column + 1] = this.#size(frame, side, 0) || this.codec.leastSize;
      for (let level = 1; level < this.#levels; level++) this.#extend(book, frame, side, level);
    }
    return book;
  }

  /**
   * The book after one event on the marked side, with its size and price from the frame. It is the marked event unless
   * that cannot happen, as when a new level finds no free price, or another comes much nearer to the frame's own book.
   * Without that pull, the two drift apart and the books leave the range of the data.
   */
  successor(before: Book, frame: Float32Array, repairs: Repairs): Book {
    const mark = markOf(frame, this.#levels);
    if (!mark) return before;
    const wanted = outline(this.snapshot(before, frame), mark.side);
    let [best, least, changed] = [before, Number.POSITIVE_INFINITY, true];
    for (const { otherKind, otherWay, away, price } of this.#choices) {
      if (price >= least) break;
      const event = {
        side: mark.side,
        level: mark.level + away,
        resizes: otherKind !== mark.resizes,
        adds: otherWay !== mark.adds,
      };
      const book = event.level >= 0 && event.level < this.#levels && this.#apply(before, frame, event);
      if (!book) continue;
      const cost = outline(book, mark.side).reduce(
        (total, value, i) => total + PULL[i] * (value - wanted[i]) ** 2,
        price,
      );
      if (cost < least) [best, least, changed] = [book, cost, price > 0];
    }
    if (changed) repairs.repaired++;
    return best;
  }

  #apply(before: Book, frame: Float32Array, { side, level, resizes, adds }: Mark): Book | undefined {
    const needed = adds && !resizes ? level - 1 : level;
    if (needed > 0 && sizeAt(before, side, needed) === 0) return undefined;
    if (resizes) return this.#resize(before, frame, side, level, adds);
    return adds ? this.#insert(before, frame, side, level) : this.#remove(before, frame, side, level);
  }

  #resize(before: Book, frame: Float32Array, side: Side, level: number, adds: boolean): Book | undefined {
    const size = this.#size(frame, side, level);
    if (size === 0 || Math.sign(size - sizeAt(before, side, level)) !== (adds ? 1 : -1)) return undefined;
    return before.with(level * LEVEL_WIDTH + side.column + 1, size);
  }

  /** The new level splits a gap. It is placed from its nearer neighbour, since small gaps decode more exactly. */
  #insert(before: Book, frame: Float32Array, side: Side, level: number): Book | undefined {
    const room = sizeAt(before, side, level) > 0 ? Math.floor(gapAt(before, side, level)) : Number.POSITIVE_INFINITY;
    if (room < 2) return undefined;
    const at = level * LEVEL_WIDTH + side.column;
    const book = before.slice();
    for (let to = at + LEVEL_WIDTH; to < book.length; to += LEVEL_WIDTH)
      [book[to], book[to + 1]] = [before[to - LEVEL_WIDTH], before[to - LEVEL_WIDTH + 1]];
    const inner = this.#gap(frame, side, level);
    const outer = level + 1 < this.#levels ? this.#gap(frame, side, level + 1) : room;
    const gap = outer < inner && Number.isFinite(room) ? Math.max(1, room - outer) : Math.min(room - 1, inner);
    book[at] += side.outward * (gap - gapAt(before, side, level));
    book[at + 1] = this.#size(frame, side, level) || this.codec.leastSize;
    return book;
  }

  /** The deeper levels move up, and a new last one comes into view. */
  #remove(before: Book, frame: Float32Array, side: Side, level: number): Book | undefined {
    const last = this.#levels - 1;
    const book = before.slice();
    for (let to = level * LEVEL_WIDTH + side.column; to < last * LEVEL_WIDTH; to += LEVEL_WIDTH)
      [book[to], book[to + 1]] = [before[to + LEVEL_WIDTH], before[to + LEVEL_WIDTH + 1]];
    const at = last * LEVEL_WIDTH + side.column;
    const gap = this.#gap(frame, side, last) - (level === last ? gapAt(before, side, last) : 0);
    book[at] = before[at] + side.outward * Math.max(1, gap);
    book[at + 1] = before[at + 1] > 0 ? this.#size(frame, side, last) : 0;
    const belowZero = book[side.column] <= 0 && before[side.column] > 0;
    return book[side.column + 1] > 0 && !belowZero ? book : undefined;
  }

  #extend(book: Book, frame: Float32Array, side: Side, level: number): void {
    const at = level * LEVEL_WIDTH + side.column;
    book[at] = book[at - LEVEL_WIDTH] + side.outward * this.#gap(frame, side, level);
    book[at + 1] = this.#size(frame, side, level);
  }

  #gap(frame: Float32Array, side: Side, level: number): number {
    const scale = level === 0 ? this.scales.spread : this.scales.gap;
    return Math.max(1, Math.round(scale.value(frame[cellAt(this.#levels, PRICE, side, level)])));
  }

  #size(frame: Float32Array, side: Side, level: number): number {
    return this.scales.size.value(frame[cellAt(this.#levels, SIZE, side, level)]);
  }
}
