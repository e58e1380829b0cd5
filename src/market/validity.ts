import type { Problem } from "../result/result.js";
import {
  ASK_PRICE,
  ASK_SIZE,
  BID_PRICE,
  BID_SIZE,
  type Chunk,
  DELETION,
  EXECUTION,
  LEVEL_WIDTH,
  LIMIT_ORDER,
  type Messages,
  NS_PER_SECOND,
  type Origin,
} from "./sequence.js";

/** In the order of reporting. A fault fails `--strict`; the others also occur in sound data. */
const KINDS = {
  "empty-ask-side": { fault: true, description: "rows with an empty ask side" },
  "empty-bid-side": { fault: true, description: "rows with an empty bid side" },
  "crossed-book": { fault: true, description: "rows with the best bid above the best ask" },
  "locked-book": { fault: true, description: "rows with the best bid equal to the best ask" },
  "levels-out-of-order": { fault: true, description: "rows with price levels out of order" },
  "negative-size": { fault: true, description: "rows with a negative size" },
  "time-backwards": { fault: true, description: "rows where time goes backwards" },
  "missing-time": { fault: true, description: "rows without a time" },
  "unusable-order-id": { fault: true, description: "orders and cancels with nothing usable in the order id column" },
  "unusable-order": { fault: true, description: "orders, cancels and trades without a price or a size" },
  "empty-ask-levels": { fault: false, description: "rows with empty ask levels" },
  "empty-bid-levels": { fault: false, description: "rows with empty bid levels" },
  "float32-time": { fault: false, description: "rows with a time rounded to float32, which blurs short waits" },
  "off-tick-price": { fault: false, description: "rows with a price off the tick grid" },
  "fractional-size": { fault: false, description: "rows with a fractional size" },
} as const;

type Kind = keyof typeof KINDS;

/** A market may have these by nature, so they matter only in generated data whose real data has none. */
export const TRAITS: readonly string[] = ["off-tick-price", "fractional-size"] satisfies Kind[];

/** False where many new orders all carry one id, which is then a filler and names no order. */
export function hasDistinctIds({ type, orderId }: Messages): boolean {
  const first = type.indexOf(LIMIT_ORDER);
  let orders = 0;
  for (let row = Math.max(first, 0); row < type.length; row++) {
    if (type[row] !== LIMIT_ORDER) continue;
    if (orderId[row] !== orderId[first]) return true;
    orders++;
  }
  return orders < 10;
}

/**
 * Whether the times passed through float32 as seconds, which leaves steps of 4 ms at noon. Small times lose too little to
 * matter, and those of a clock that ticks in eighths of a second or more fit float32 by nature.
 */
function wereFloat32(timeNs: Float64Array): boolean {
  let fine = 0;
  for (let row = 0; row < timeNs.length; row++) {
    const seconds = timeNs[row] / NS_PER_SECOND;
    if (Math.abs(Math.fround(seconds) - seconds) > 1e-9) return false;
    if (seconds > 1000 && !Number.isInteger(8 * seconds)) fine++;
  }
  return fine >= 10;
}

/** Counts of one kind added up, keeping the first place. */
export function mergeProblems(problems: readonly Problem[]): Problem[] {
  const merged = new Map<string, Problem>();
  for (const problem of problems) {
    const earlier = merged.get(problem.kind);
    if (earlier) earlier.count += problem.count;
    else merged.set(problem.kind, { ...problem });
  }
  const order = Object.keys(KINDS);
  return [...merged.values()].sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
}

/** Counts what is wrong in the chunks that it is given, of one sequence or of many. */
export class ValidityCheck {
  readonly #found = new Map<Kind, Problem>();

  add(chunk: Chunk): void {
    this.#checkBooks(chunk);
    if (chunk.timeNs) this.#checkTimes(chunk, chunk.timeNs);
    if (chunk.messages) this.#checkMessages(chunk, chunk.messages);
  }

  problems(): Problem[] {
    return mergeProblems([...this.#found.values()]);
  }

  #note(kind: Kind, chunk: Chunk, row: number, origin: Origin | undefined = chunk.bookOrigin): void {
    const problem = this.#found.get(kind);
    if (problem) {
      problem.count++;
      return;
    }
    const line = origin ? origin.lines[row] : chunk.offset + row + 1;
    this.#found.set(kind, { kind, ...KINDS[kind], count: 1, file: origin?.file ?? null, line });
  }

  #checkBooks(chunk: Chunk): void {
    const { book, rows } = chunk;
    const width = chunk.levels * LEVEL_WIDTH;
    for (let row = chunk.lead; row < rows; row++) {
      const start = row * width;
      if (!isSound(book, start, start + width)) this.#diagnose(chunk, row);
    }
  }

  #diagnose(chunk: Chunk, row: number): void {
    const { book } = chunk;
    const start = row * chunk.levels * LEVEL_WIDTH;
    const end = start + chunk.levels * LEVEL_WIDTH;
    let [emptyAsks, emptyBids, disordered, negative, offTick, fractional] = [false, false, false, false, false, false];
    for (let at = start; at < end; at += LEVEL_WIDTH) {
      const ask = book[at + ASK_PRICE];
      const bid = book[at + BID_PRICE];
      // A price behind an empty level is out of order too.
      disordered ||= (emptyAsks && !Number.isNaN(ask)) || (emptyBids && !Number.isNaN(bid));
      if (at > start) {
        disordered ||= ask <= book[at - LEVEL_WIDTH + ASK_PRICE] || bid >= book[at - LEVEL_WIDTH + BID_PRICE];
      }
      emptyAsks ||= Number.isNaN(ask);
      emptyBids ||= Number.isNaN(bid);
      negative ||= book[at + ASK_SIZE] < 0 || book[at + BID_SIZE] < 0;
      offTick ||= ask > Math.floor(ask) || bid > Math.floor(bid);
      fractional ||= !Number.isInteger(book[at + ASK_SIZE]) || !Number.isInteger(book[at + BID_SIZE]);
    }
    const spread = book[start + ASK_PRICE] - book[start + BID_PRICE];
    if (Number.isNaN(book[start + ASK_PRICE])) this.#note("empty-ask-side", chunk, row);
    else if (emptyAsks) this.#note("empty-ask-levels", chunk, row);
    if (Number.isNaN(book[start + BID_PRICE])) this.#note("empty-bid-side", chunk, row);
    else if (emptyBids) this.#note("empty-bid-levels", chunk, row);
    if (spread < 0) this.#note("crossed-book", chunk, row);
    if (spread === 0) this.#note("locked-book", chunk, row);
    if (disordered) this.#note("levels-out-of-order", chunk, row);
    if (negative) this.#note("negative-size", chunk, row);
    if (offTick) this.#note("off-tick-price", chunk, row);
    if (fractional) this.#note("fractional-size", chunk, row);
  }

  #checkTimes(chunk: Chunk, timeNs: Float64Array): void {
    const rounded = wereFloat32(timeNs);
    for (let row = chunk.lead; row < chunk.rows; row++) {
      if (rounded) this.#note("float32-time", chunk, row, chunk.messageOrigin);
      if (Number.isNaN(timeNs[row])) this.#note("missing-time", chunk, row, chunk.messageOrigin);
      else if (row > 0 && timeNs[row] < timeNs[row - 1]) this.#note("time-backwards", chunk, row, chunk.messageOrigin);
    }
  }

  #checkMessages(chunk: Chunk, messages: Messages): void {
    const { type, orderId, price, size } = messages;
    const distinct = hasDistinctIds(messages);
    for (let row = chunk.lead; row < chunk.rows; row++) {
      if (type[row] < LIMIT_ORDER || type[row] > EXECUTION) continue;
      if (type[row] <= DELETION && (!distinct || Number.isNaN(orderId[row]))) {
        this.#note("unusable-order-id", chunk, row, chunk.messageOrigin);
      }
      if (Number.isNaN(price[row]) || !(size[row] >= 0)) this.#note("unusable-order", chunk, row, chunk.messageOrigin);
    }
  }
}

/** The quick test that nearly every row passes: whole numbers, no size below 0, and prices that widen from the spread. */
function isSound(book: Float64Array, start: number, end: number): boolean {
  let innerAsk = book[start + BID_PRICE];
  let innerBid = book[start + ASK_PRICE];
  for (let at = start; at < end; at += LEVEL_WIDTH) {
    const ask = book[at + ASK_PRICE];
    const bid = book[at + BID_PRICE];
    const askSize = book[at + ASK_SIZE];
    const bidSize = book[at + BID_SIZE];
    if (!(ask > innerAsk && bid < innerBid && askSize >= 0 && bidSize >= 0)) return false;
    if (Math.floor(ask) + Math.floor(bid) !== ask + bid) return false;
    if (Math.floor(askSize) + Math.floor(bidSize) !== askSize + bidSize) return false;
    innerAsk = ask;
    innerBid = bid;
  }
  return true;
}
