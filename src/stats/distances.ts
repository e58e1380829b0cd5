/** Where two samples are compared: ascending points, each marked if it is the last of its L1 bin. */
export interface Axis {
  points: Float64Array;
  endsBin: Uint8Array;
}

/** Whose standard deviation divides Wasserstein-1. With "real", the pooled one stands in where the real one is 0. */
export type WassersteinScale = "real" | "pooled";

/**
 * [L1, Wasserstein-1, Kolmogorov-Smirnov] between two samples, given as counts on one axis; NaN if either is empty.
 * With F and G their distribution functions: L1 = ½ Σ |p − q| over bins, W = ∫ |F − G| dx / σ, and KS = max |F − G|.
 */
export function distances(axis: Axis, real: Float64Array, generated: Float64Array, scale: WassersteinScale): number[] {
  const { points, endsBin } = axis;
  // Moments are taken about a real value, so that a constant sample has a variance of exactly 0.
  let first = 0;
  while (first < points.length - 1 && real[first] === 0) first += 1;
  let realCount = 0;
  let generatedCount = 0;
  let realTotal = 0;
  let generatedTotal = 0;
  for (let i = 0; i < points.length; i++) {
    realCount += real[i];
    generatedCount += generated[i];
    realTotal += real[i] * (points[i] - points[first]);
    generatedTotal += generated[i] * (points[i] - points[first]);
  }
  if (!(realCount > 0 && generatedCount > 0)) return [Number.NaN, Number.NaN, Number.NaN];
  const realMean = points[first] + realTotal / realCount;
  const pooledMean = points[first] + (realTotal + generatedTotal) / (realCount + generatedCount);

  // F − G times both counts, which is exact for whole counts.
  let gap = 0;
  let gapAtBinStart = 0;
  let l1 = 0;
  let area = 0;
  let ks = 0;
  let realSquares = 0;
  let pooledSquares = 0;
  for (let i = 0, previous = points[0]; i < points.length; previous = points[i++]) {
    const point = points[i];
    area += Math.abs(gap) * (point - previous);
    gap += real[i] * generatedCount - generated[i] * realCount;
    if (Math.abs(gap) > ks) ks = Math.abs(gap);
    if (endsBin[i] === 1) {
      l1 += Math.abs(gap - gapAtBinStart);
      gapAtBinStart = gap;
    }
    realSquares += real[i] * (point - realMean) * (point - realMean);
    pooledSquares += (real[i] + generated[i]) * (point - pooledMean) * (point - pooledMean);
  }
  const realVariance = realSquares / (realCount - 1);
  const pooledVariance = pooledSquares / (realCount + generatedCount - 1);
  const variance = scale === "real" && realVariance > 0 ? realVariance : pooledVariance;
  const both = realCount * generatedCount;
  return [l1 / both / 2, variance > 0 ? area / both / Math.sqrt(variance) : 0, ks / both];
}
