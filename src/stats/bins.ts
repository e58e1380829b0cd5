import { interpolate, sum } from "./describe.js";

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

/** The linearly interpolated quantile of a sample that is not empty. */
export function countedQuantile({ values, counts }: Counted, share: number): number {
  const position = (sum(counts) - 1) * share;
  let index = 0;
  let seen = counts[0];
  const valueAt = (rank: number): number => {
    while (seen <= rank) seen += counts[++index];
    return values[index];
  };
  return interpolate(valueAt(Math.floor(position)), valueAt(Math.ceil(position)), position - Math.floor(position));
}

/**
 * Marks each value that is the last of its bin. Freedman-Diaconis: width 2·IQR·n^(−1/3), k = ⌈range/width⌉ equal bins,
 * and a value's bin is the number of edges that are ≤ it. The bins are never allocated: one outlier makes k enormous.
 */
export function binEnds(pooled: Counted, rule: BinRule): Uint8Array {
  const { values, counts } = pooled;
  const ends = new Uint8Array(values.length).fill(1);
  if (rule.discrete) return ends;
  const iqr = countedQuantile(pooled, 0.75) - countedQuantile(pooled, 0.25);
  if (iqr === 0 && rule.discreteWithoutSpread) return ends;
  const minimum = values[0];
  const range = values[values.length - 1] - minimum;
  const bins = iqr === 0 ? 1 : Math.ceil(range / (rule.widthFactor * 2 * iqr * sum(counts) ** (-1 / 3)));
  const step = range / bins;
  let previous = 0;
  // The maximum sits on the last edge, so it and the value before it both end a bin.
  for (let i = 1; i < values.length - 1; i++) {
    let bin = Math.floor((values[i] - minimum) / step);
    // Rounding can put a value that sits on an edge on either side of it.
    if (minimum + bin * step > values[i]) bin--;
    else if (minimum + (bin + 1) * step <= values[i]) bin++;
    bin = Math.min(bin, bins - 1);
    if (bin === previous) ends[i - 1] = 0;
    previous = bin;
  }
  return ends;
}
