import { sum } from "./describe.js";

/** Where two samples are compared: ascending points, each marked if it is the last of its L1 bin. */
export interface Axis {
  points: Float64Array;
  endsBin: Uint8Array;
}

/** Whose standard deviation divides Wasserstein-1. With "real", the pooled one stands in where the real one is 0. */
export type WassersteinScale = "real" | "pooled";

/** Standard deviation (n − 1) of the counts `a` + `weightOfB`·`b` at the points. */
function deviationOf(points: Float64Array, a: Float64Array, b: Float64Array, weightOfB: number): number {
  // Measured from an occupied point, a constant sample gives exactly 0.
  let first = 0;
  while (a[first] + weightOfB * b[first] === 0) first++;
  let count = 0;
  let mean = 0;
  for (let i = first; i < points.length; i++) {
    const weight = a[i] + weightOfB * b[i];
    count += weight;
    mean += weight * (points[i] - points[first]);
  }
  mean = points[first] + mean / count;
  let squares = 0;
  for (let i = first; i < points.length; i++) squares += (a[i] + weightOfB * b[i]) * (points[i] - mean) ** 2;
  return count > 1 ? Math.sqrt(squares / (count - 1)) : 0;
}

/**
 * [L1, Wasserstein-1, Kolmogorov-Smirnov] between two samples, given as counts on one axis; NaN if either is empty.
 * With F and G their distribution functions: L1 = ½ Σ |p − q| over bins, W = ∫ |F − G| dx / σ, and KS = max |F − G|.
 */
export function distances(axis: Axis, real: Float64Array, generated: Float64Array, scale: WassersteinScale): number[] {
  const { points, endsBin } = axis;
  const realCount = sum(real);
  const generatedCount = sum(generated);
  if (!(realCount > 0 && generatedCount > 0)) return [Number.NaN, Number.NaN, Number.NaN];
  // F − G times both counts, which is exact for whole counts.
  let gap = 0;
  let gapAtBinStart = 0;
  let l1 = 0;
  let area = 0;
  let ks = 0;
  for (let i = 0; i < points.length; i++) {
    if (i > 0) area += Math.abs(gap) * (points[i] - points[i - 1]);
    gap += real[i] * generatedCount - generated[i] * realCount;
    if (Math.abs(gap) > ks) ks = Math.abs(gap);
    if (endsBin[i] === 1) {
      l1 += Math.abs(gap - gapAtBinStart);
      gapAtBinStart = gap;
    }
  }
  const sigma =
    (scale === "real" && deviationOf(points, real, generated, 0)) || deviationOf(points, real, generated, 1);
  const both = realCount * generatedCount;
  return [l1 / both / 2, sigma > 0 ? area / both / sigma : 0, ks / both];
}
