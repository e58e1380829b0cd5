import {
  ASK_PRICE,
  ASK_SIZE,
  BID_PRICE,
  BID_SIZE,
  type Chunk,
  EXECUTION,
  LEVEL_WIDTH,
  LIMIT_ORDER,
  midPrice,
} from "../../market/sequence.js";
import type { Rules } from "../protocols.js";

/** Market orders, limit orders and cancels at the touch; suffix 1 if the event moved a best price. */
export const CLASSES = ["MO_0", "MO_1", "LO_0", "LO_1", "CA_0", "CA_1"];
export const LAGS = [1, 2, 3, 5, 6, 7, 10, 12, 15, 19, 25, 31, 39, 50, 63, 79, 100, 125, 158, 199];
/** A block's response sums are [CLASSES, LAGS], followed by the counts in the same layout. */
export const POINTS = CLASSES.length * LAGS.length;

const MARKET_ORDER = 0;
const NEW_ORDER = 2;
const CANCEL = 4;
const MERGE_NS = 1000;
/** Events kept for looking back: a power of two above the longest lag. */
const KEPT = 256;

interface TouchEvent {
  /** Index into CLASSES. */
  class: number;
  sign: number;
  mid: number;
  block: number;
  timeNs: number;
  direction: number;
  price: number;
}

/** An empty side equals an empty side. */
function differ(a: number, b: number): boolean {
  return a !== b && !(Number.isNaN(a) && Number.isNaN(b));
}

/**
 * The response R(l) = mean of ε·(mid[t + l − 1] − mid[t − 1]) to the events t of each class that change the best quotes
 * (Eisler, Bouchaud and Kockelkoren 2012, as LOB-Bench uses it), summed by block over one sequence.
 */
export class ImpactRecorder {
  readonly #sums: Float64Array[];
  readonly #events: TouchEvent[] = [];
  #count = 0;
  /** The latest event, which an execution may still merge with. */
  #open: TouchEvent | undefined;
  #ask = Number.POSITIVE_INFINITY;
  #bid = Number.NEGATIVE_INFINITY;
  #block = 0;

  constructor(
    readonly blockStarts: readonly number[],
    readonly rules: Rules,
  ) {
    this.#sums = blockStarts.map(() => new Float64Array(2 * POINTS));
  }

  add(chunk: Chunk): void {
    const { messages, timeNs, book } = chunk;
    if (!messages || !timeNs) return;
    const width = chunk.levels * LEVEL_WIDTH;
    for (let row = chunk.lead; row < chunk.rows; row++) {
      const type = messages.type[row];
      const at = row * width;
      if (type < LIMIT_ORDER || type > EXECUTION || (row > 0 && !touchChanged(book, at - width, at))) continue;
      while (this.#block + 1 < this.blockStarts.length && chunk.offset + row >= this.blockStarts[this.#block + 1]) {
        this.#block++;
      }
      const moved = differ(book[at + ASK_PRICE], this.#ask) || differ(book[at + BID_PRICE], this.#bid);
      this.#ask = book[at + ASK_PRICE];
      this.#bid = book[at + BID_PRICE];
      const direction = messages.direction[row];
      this.#take({
        class: (type === EXECUTION ? MARKET_ORDER : type === LIMIT_ORDER ? NEW_ORDER : CANCEL) + Number(moved),
        sign: type === LIMIT_ORDER ? direction : -direction,
        mid: midPrice(chunk, row),
        block: this.#block,
        timeNs: timeNs[row],
        direction,
        price: messages.price[row],
      });
    }
  }

  /** By block. */
  finish(): Float64Array[] {
    if (this.#open) this.#close(this.#open);
    return this.#sums;
  }

  #take(event: TouchEvent): void {
    const open = this.#open;
    this.#open = event;
    if (!open) return;
    if (event.class >= NEW_ORDER || event.direction !== open.direction) {
      this.#close(open);
    } else if (this.rules.mergeMarketOrders) {
      if (open.class < NEW_ORDER && event.timeNs === open.timeNs) event.class |= open.class;
      else this.#close(open);
    } else if (!(event.timeNs - open.timeNs <= MERGE_NS && event.price === open.price)) {
      this.#close(open);
    }
  }

  /** Event number n ends the lag l of event t = n − l + 1. */
  #close(event: TouchEvent): void {
    const events = this.#events;
    const n = this.#count++;
    events[n % KEPT] = event;
    for (let i = 0; i < LAGS.length && LAGS[i] <= n; i++) {
      const cause = events[(n - LAGS[i] + 1) % KEPT];
      const change = event.mid - events[(n - LAGS[i]) % KEPT].mid;
      if (Number.isNaN(change)) continue;
      const sums = this.#sums[cause.block];
      const point = cause.class * LAGS.length + i;
      sums[point] += cause.sign * change;
      sums[POINTS + point]++;
    }
  }
}

function touchChanged(book: Float64Array, before: number, at: number): boolean {
  return (
    book[at + ASK_SIZE] !== book[before + ASK_SIZE] ||
    book[at + BID_SIZE] !== book[before + BID_SIZE] ||
    differ(book[at + ASK_PRICE], book[before + ASK_PRICE]) ||
    differ(book[at + BID_PRICE], book[before + BID_PRICE])
  );
}
