import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH, midPrice, type Sequence } from "../../market/sequence.js";
import { median } from "../../stats/describe.js";

/** The mid's change in ticks, the signed level of the change, and the change in size. */
export const CHANGE_WIDTH = 3;
const SIZE_SAMPLE = 10_000;
/** No squashed value goes beyond this, so that one absurd number cannot upset training. */
const LIMIT = 8;

/**
 * The size that came to (+) or left (−) the price at one level of one side; 0 if that level is as it was.
 * `outward` is 1 for asks and −1 for bids. A level's size stands right after its price.
 */
function sizeChange(book: Float64Array, before: number, at: number, outward: number): number {
  const receded = outward * (book[at] - book[before]);
  if (receded === 0) return book[at + 1] - book[before + 1];
  return receded < 0 || Number.isNaN(book[before]) ? book[at + 1] : -book[before + 1];
}

/**
 * [changes, CHANGE_WIDTH], one for each row that differs from the row before it within `levels` levels. Where several
 * levels differ it is the one nearest the touch, since the rest have mostly just shifted. Asks count 1, 2, …, bids −1, −2, ….
 */
export function bookChanges(sequence: Sequence, levels: number): Float32Array {
  const { book, rows } = sequence;
  const width = sequence.levels * LEVEL_WIDTH;
  const changes = new Float32Array(rows * CHANGE_WIDTH);
  let end = 0;
  for (let row = 1; row < rows; row++) {
    for (let level = 1, at = row * width; level <= levels; level++, at += LEVEL_WIDTH) {
      const ask = sizeChange(book, at - width + ASK_PRICE, at + ASK_PRICE, 1) || 0;
      const bid = sizeChange(book, at - width + BID_PRICE, at + BID_PRICE, -1) || 0;
      if (ask === 0 && bid === 0) continue;
      const onAsk = Math.abs(ask) >= Math.abs(bid);
      changes[end++] = midPrice(sequence, row) - midPrice(sequence, row - 1) || 0;
      changes[end++] = onAsk ? level : -level;
      changes[end++] = onAsk ? ask : bid;
      break;
    }
  }
  return changes.subarray(0, end);
}

/** The median absolute change in size, of an even sample. */
export function typicalSize(changes: Float32Array): number {
  const count = changes.length / CHANGE_WIDTH;
  const length = Math.min(count, SIZE_SAMPLE);
  return median(
    Array.from({ length }, (_, i) => Math.abs(changes[Math.floor((i * count) / length) * CHANGE_WIDTH + 2])),
  );
}

/** In place, by asinh: a signed logarithm that is linear near 0. Sizes count in tenths of the typical one. */
export function squash(changes: Float32Array, size: number): void {
  const inner = [2, 1, 10 / size];
  const outer = [1, 0.5, 0.4];
  for (let i = 0; i < changes.length; i++) {
    const value = outer[i % CHANGE_WIDTH] * Math.asinh(inner[i % CHANGE_WIDTH] * changes[i]);
    changes[i] = Math.max(-LIMIT, Math.min(LIMIT, value));
  }
}
