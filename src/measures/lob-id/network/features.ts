import { LEVEL_WIDTH, type Sequence } from "../../../market/sequence.js";
import type { Protocol } from "../../../result/result.js";
import { COLUMNS, NETWORK_LEVELS } from "./dimensions.js";
import { filledMid, fillRow } from "./filled-book.js";
import type { Normalisation } from "./normalisation.js";

/** Writes the features [to − from, 40] of some rows, with prices in ticks, into `target` from index `at`. */
export type FeatureWriter = (sequence: Sequence, from: number, to: number, target: Float32Array, at: number) => void;

/** Features are held within this, so that nothing overflows float32 inside the network. */
const LIMIT = 1e9;
/** Puts the median size near 0. */
const SIZE_OFFSET = 0.7;
/** Nearly all distances, in half ticks, and sizes are whole numbers below this, and are looked up. */
const TABLE_LENGTH = 8192;

function limited(value: number): number {
  return Math.abs(value) < LIMIT ? value : Math.sign(value) * LIMIT;
}

/** Prices and sizes as z-scores. */
function publishedFeatures(normalisation: Normalisation, levels: number): FeatureWriter {
  const { priceMean, priceDeviation, sizeMean, sizeDeviation } = normalisation;
  const filled = new Float64Array(COLUMNS);
  return (sequence, from, to, target, at) => {
    for (let row = from, next = at; row < to; row++) {
      fillRow(sequence, row, levels, priceMean, filled);
      for (let column = 0; column < COLUMNS; column += 2) {
        target[next++] = limited((filled[column] - priceMean) / priceDeviation);
        target[next++] = limited((filled[column + 1] - sizeMean) / sizeDeviation);
      }
    }
  };
}

/**
 * price → asinh(2 · (price − the previous row's mid) / halfSpan), and size → log(1 + size / medianSize) − 0.7, mirrored
 * for a negative size. Where either row is empty or there is no previous one, the row's own mid stands in.
 */
function robustFeatures({ halfSpan, medianSize }: Normalisation, levels: number): FeatureWriter {
  const ofHalfTicks = (halfTicks: number): number => limited(Math.asinh(halfTicks / halfSpan));
  const ofSize = (size: number): number =>
    limited(Math.sign(size) * Math.log1p(Math.abs(size) / medianSize) - SIZE_OFFSET);
  const priceTable = new Float32Array(TABLE_LENGTH).map((_, i) => ofHalfTicks(i - TABLE_LENGTH / 2));
  const sizeTable = new Float32Array(TABLE_LENGTH).map((_, i) => ofSize(i));
  const inTable = (index: number): boolean => (index & (TABLE_LENGTH - 1)) === index;
  const filled = new Float64Array(COLUMNS);
  /** Writes the row at `start` of `book`. It gives up at a value that is not finite, unless the row is `filled`. */
  const writeRow = (book: Float64Array, start: number, mid: number, target: Float32Array, at: number): boolean => {
    for (let column = 0; column < COLUMNS; column += 2) {
      const halfTicks = 2 * (book[start + column] - mid);
      const size = book[start + column + 1];
      if (book !== filled && !Number.isFinite(halfTicks + size)) return false;
      const index = halfTicks + TABLE_LENGTH / 2;
      target[at + column] = inTable(index) ? priceTable[index | 0] : ofHalfTicks(halfTicks);
      target[at + column + 1] = inTable(size) ? sizeTable[size | 0] : ofSize(size);
    }
    return true;
  };
  return (sequence, from, to, target, at) => {
    const deep = Math.min(levels, sequence.levels) >= NETWORK_LEVELS;
    for (let row = from, next = at; row < to; row++, next += COLUMNS) {
      const own = filledMid(sequence, row, Number.NaN);
      const mid = Number.isNaN(own) ? 0 : filledMid(sequence, Math.max(row - 1, 0), own);
      // Nearly every row of a deep book has nothing to fill.
      if (deep && writeRow(sequence.book, row * sequence.levels * LEVEL_WIDTH, mid, target, next)) continue;
      fillRow(sequence, row, levels, 0, filled);
      writeRow(filled, 0, mid, target, next);
    }
  };
}

/** What a network of this protocol sees of a book's first `levels` levels. */
export function featureWriter(protocol: Protocol, normalisation: Normalisation, levels: number): FeatureWriter {
  return (protocol === "robust" ? robustFeatures : publishedFeatures)(normalisation, levels);
}
