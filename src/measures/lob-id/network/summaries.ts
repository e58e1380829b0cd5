// What a row shows at a glance: the book's state, and what has just happened to it. The `robust` network learns to read
// these off every row, which teaches far faster than one label for a window, and keeps them in the embedding.
import { ASK_PRICE, ASK_SIZE, BID_PRICE, BID_SIZE, LEVEL_WIDTH, type Sequence } from "../../../market/sequence.js";
import { COLUMNS, NETWORK_LEVELS, WINDOW_ROWS } from "./dimensions.js";
import { fillRow } from "./filled-book.js";

const DEEPEST = COLUMNS - LEVEL_WIDTH;

interface Row {
  /** As `fillRow` gives it, in ticks. */
  book: Float64Array;
  /** Under `robust`, so prices count from the previous mid. */
  features: Float32Array;
}

function meanSize({ features }: Row, side: number): number {
  let total = 0;
  for (let column = side; column < COLUMNS; column += LEVEL_WIDTH) total += features[column];
  return total / NETWORK_LEVELS;
}

/** 1 if more of the queues in these columns grew than shrank at an unchanged price, and −1 if fewer. */
function queueChange(now: Row, before: Row, from: number, to: number): number {
  let votes = 0;
  for (let price = from; price < to; price += 2) {
    if (now.book[price] === before.book[price]) votes += Math.sign(now.book[price + 1] - before.book[price + 1]);
  }
  return Math.sign(votes);
}

/** 1 if the two prices of the level at this column moved apart, and −1 if together. */
function widening({ book: now }: Row, { book: before }: Row, level: number): number {
  return Math.sign(
    now[level + ASK_PRICE] - now[level + BID_PRICE] - before[level + ASK_PRICE] + before[level + BID_PRICE],
  );
}

/** The size of a new best quote, or minus that of one that has gone. */
function quoteSize(now: Row, before: Row, price: number, outward: number): number {
  const retreat = outward * (now.book[price] - before.book[price]);
  if (retreat === 0) return 0;
  return retreat < 0 ? now.features[price + 1] : -before.features[price + 1];
}

/** The factors give each a deviation near 1. */
const SUMMARY: Record<string, (now: Row, before: Row) => number> = {
  spread: ({ features }) => 3 * (features[ASK_PRICE] - features[BID_PRICE]),
  span: ({ features }) => 3 * (features[DEEPEST + ASK_PRICE] - features[DEEPEST + BID_PRICE]),
  bestSizes: ({ features }) => 1.5 * (features[ASK_SIZE] + features[BID_SIZE]),
  askSizes: (now) => 8 * meanSize(now, ASK_SIZE),
  bidSizes: (now) => 8 * meanSize(now, BID_SIZE),
  midMove: ({ features }) => Math.asinh(20 * Math.abs(features[ASK_PRICE] + features[BID_PRICE])),
  midDrift: ({ features }) => 10 * (features[ASK_PRICE] + features[BID_PRICE]),
  spreadChange: (now, before) => 2 * widening(now, before, 0),
  spanChange: (now, before) => widening(now, before, DEEPEST),
  bestQueueChange: (now, before) => 3 * queueChange(now, before, 0, LEVEL_WIDTH),
  deepQueueChange: (now, before) => 3 * queueChange(now, before, LEVEL_WIDTH, COLUMNS),
  newQuoteSize: (now, before) => 4 * (quoteSize(now, before, ASK_PRICE, 1) + quoteSize(now, before, BID_PRICE, -1)),
};

const MEASURES = Object.values(SUMMARY);
export const SUMMARIES = MEASURES.length;

/** A window and its features [100, 40] → [100, SUMMARIES]. Nothing has happened at the first row. */
export function summarise(window: Sequence, features: Float32Array): Float32Array {
  const summaries = new Float32Array(WINDOW_ROWS * SUMMARIES);
  const books = [new Float64Array(COLUMNS), new Float64Array(COLUMNS)];
  let before: Row | undefined;
  for (let row = 0; row < WINDOW_ROWS; row++) {
    const now = { book: books[row % 2], features: features.subarray(row * COLUMNS, (row + 1) * COLUMNS) };
    fillRow(window, row, window.levels, 0, now.book);
    for (let i = 0; i < SUMMARIES; i++) summaries[row * SUMMARIES + i] = MEASURES[i](now, before ?? now);
    before = now;
  }
  return summaries;
}
