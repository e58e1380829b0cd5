import { deviation, sum } from "./describe.js";
import type { Random } from "./random.js";

/** Classifier outputs that are resampled together. */
export interface ScoredBlock {
  positive: Float64Array;
  negative: Float64Array;
}

/** The pairs in which the positive is greater, a tie counting half. Both lists ascend. */
function wins(positive: Float64Array, negative: Float64Array): number {
  let [below, upTo, total] = [0, 0, 0];
  for (const value of positive) {
    while (below < negative.length && negative[below] < value) below++;
    while (upTo < negative.length && negative[upTo] <= value) upTo++;
    total += (below + upTo) / 2;
  }
  return total;
}

/** The 99.5% point of Student's t (Abramowitz and Stegun, 26.7.5); within 2% from 3 degrees of freedom. */
function tCritical(degrees: number): number {
  const z = 2.575829;
  const terms = [
    (z ** 3 + z) / 4,
    (5 * z ** 5 + 16 * z ** 3 + 3 * z) / 96,
    (3 * z ** 7 + 19 * z ** 5 + 17 * z ** 3 - 15 * z) / 384,
  ];
  return z + sum(terms.map((term, i) => term / degrees ** (i + 1)));
}

/**
 * The area under the ROC curve, of blocks that each hold both classes. The 99% interval is Wilson's, for the sample
 * size that gives the variance over block resamples; unlike a percentile interval it keeps a width at an area of 1.
 */
export function rocAuc(
  blocks: readonly ScoredBlock[],
  resamples: number,
  random: Random,
): { value: number; low: number | null; high: number | null } {
  const positives = blocks.map(({ positive }) => positive.toSorted());
  const negatives = blocks.map(({ negative }) => negative.toSorted());
  const table = positives.map((positive) => negatives.map((negative) => wins(positive, negative)));
  const size = (side: Float64Array[], picks: number[]): number => sum(picks.map((i) => side[i].length));
  const area = (picks: number[]): number =>
    sum(picks.map((i) => sum(picks.map((j) => table[i][j])))) / (size(positives, picks) * size(negatives, picks));
  const all = [...blocks.keys()];
  const value = area(all);
  if (blocks.length < 4 || resamples < 2) return { value, low: null, high: null };

  const areas = Array.from({ length: resamples }, () => area(all.map(() => random.integer(all.length))));
  const variance = (deviation(areas) ** 2 * all.length) / (all.length - 1);
  const fewer = Math.min(size(positives, all), size(negatives, all));
  const share = tCritical(all.length - 1) ** 2 * (variance > 0 ? variance / (value * (1 - value)) : 1 / fewer);
  const centre = (value + share / 2) / (1 + share);
  const reach = Math.sqrt(share * value * (1 - value) + share ** 2 / 4) / (1 + share);
  return {
    value,
    low: Math.max(0, Math.min(value, centre - reach)),
    high: Math.min(1, Math.max(value, centre + reach)),
  };
}
