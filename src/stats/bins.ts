import { interpolate, total } from "./describe.js";

/** A sample as its distinct values, ascending, and how often each occurs. */
export interface Counted {
  values: Float64Array;
  counts: Float64Array;
}

export interface BinRule {
  /** A bin for each distinct value. */
  discrete: boolean;
  /** Whether an interquartile range of 0 makes the sample discrete; otherwise it gets k = 1. */
  discreteWithoutSpread: boolean;
  widthFactor: number;
}

/** Linearly interpolated quantiles of a sample that is not empty, at ascending shares. */
export function countedQuantiles({ values, counts }: Counted, shares: readonly number[]): number[] {
  const last = total(counts) - 1;
  const quantiles: number[] = [];
  let index = 0;
  let seen = counts[0];
  for (const share of shares) {
    const rank = Math.floor(last * share);
    while (seen <= rank) seen += counts[++index];
    // The next rank has the same value, or the next one that occurs.
    let next = index;
    if (seen === rank + 1 && rank < last)
      do next++;
      while (counts[next] === 0);
    quantiles.push(interpolate(values[index], values[next], last * share - rank));
  }
  return quantiles;
}

/**
 * Marks each value that is the last of its bin. Freedman-Diaconis: width 2·IQR·n^(−1/3), k = ⌈range/width⌉ equal bins,
 * and a value's bin is the number of edges that are ≤ it. The bins are never allocated: one outlier makes k enormous.
 */
export function binEnds(pooled: Counted, rule: BinRule): Uint8Array {
  const { values, counts } = pooled;
  const [q1, q3] = countedQuantiles(pooled, [0.25, 0.75]);
  const iqr = q3 - q1;
  if (rule.discrete || (iqr === 0 && rule.discreteWithoutSpread)) return new Uint8Array(values.length).fill(1);
  const range = values[values.length - 1] - values[0];
  const bins = iqr === 0 ? 1 : Math.ceil(range / (rule.widthFactor * 2 * iqr * total(counts) ** (-1 / 3)));
  return markEnds(values, bins);
}

function markEnds(values: Float64Array, bins: number): Uint8Array {
  const minimum = values[0];
  const step = (values[values.length - 1] - minimum) / bins;
  const ends = new Uint8Array(values.length).fill(1);
  // The maximum sits on the last edge, so it and the value before it both end a bin.
  for (let i = 1, previous = 0; i < values.length - 1; i++) {
    const guess = Math.floor((values[i] - minimum) / step);
    // Rounding can put a value that sits on an edge on either side of it.
    const correction = Number(minimum + (guess + 1) * step <= values[i]) - Number(minimum + guess * step > values[i]);
    const bin = Math.min(guess + correction, bins - 1);
    if (bin === previous) ends[i - 1] = 0;
    previous = bin;
  }
  return ends;
}
