import type { Sequence } from "../../../market/sequence.js";
import { quantile } from "../../../stats/describe.js";
import { WINDOW_ROWS } from "./dimensions.js";
import { filledMid } from "./filled-book.js";

/** The label looks this many rows past its window. */
const HORIZON = 100;
/** Rows that one example needs. */
export const EXAMPLE_ROWS = WINDOW_ROWS + HORIZON;

const [DOWN, STATIONARY, UP] = [0, 1, 2];

/**
 * For the window at each start, (m₊ − m₋) / m₋, where m₋ is the mean of its last `HORIZON` mid prices and m₊ that of
 * the next `HORIZON`. NaN where one of those books is empty.
 */
export function midTrends(sequence: Sequence): Float64Array {
  const mids = new Float64Array(sequence.rows).map((_, row) => filledMid(sequence, row, Number.NaN));
  // Each sum is taken afresh, so that one absurd price spoils only the windows that hold it.
  const sums = new Float64Array(Math.max(0, sequence.rows - HORIZON + 1));
  for (let row = 0; row < sums.length; row++) {
    let total = 0;
    for (let i = row; i < row + HORIZON; i++) total += mids[i];
    sums[row] = total;
  }
  return new Float64Array(Math.max(0, sequence.rows - EXAMPLE_ROWS + 1)).map((_, start) => {
    const before = sums[start + WINDOW_ROWS - HORIZON];
    const trend = (sums[start + WINDOW_ROWS] - before) / Math.abs(before);
    return Number.isFinite(trend) ? trend : Number.NaN;
  });
}

/** The threshold under which a third of the trends lie, which balances the classes. */
export function stationaryThreshold(trends: Float64Array): number {
  return quantile(trends.map(Math.abs), 1 / 3);
}

export function labelOf(trend: number, threshold: number): number {
  if (trend > threshold) return UP;
  return trend < -threshold ? DOWN : STATIONARY;
}
