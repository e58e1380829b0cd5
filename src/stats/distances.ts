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
  const centre = points[first];
  let n = 0;
  let m = 0;
  let values = 0;
  let squares = 0;
  for (let i = 0; i < points.length; i++) {
    const value = points[i] - centre;
    n += real[i];
    m += generated[i];
    values += real[i] * value;
    squares += real[i] * value * value;
  }
  if (!(n > 0 && m > 0)) return [Number.NaN, Number.NaN, Number.NaN];
  let variance = (squares - values ** 2 / n) / (n - 1);
  if (scale === "pooled" || !(variance > 0)) {
    for (let i = 0; i < points.length; i++) {
      values += generated[i] * (points[i] - centre);
      squares += generated[i] * (points[i] - centre) ** 2;
    }
    variance = (squares - values ** 2 / (n + m)) / (n + m - 1);
  }

  // F − G times n·m, which is exact for whole counts; and the same within the current bin.
  let gap = 0;
  let binGap = 0;
  let l1 = 0;
  let area = 0;
  let ks = 0;
  for (let i = 0, previous = points[0]; i < points.length; previous = points[i++]) {
    const step = real[i] * m - generated[i] * n;
    const size = Math.abs(gap);
    area += size * (points[i] - previous);
    if (size > ks) ks = size;
    gap += step;
    // Bins end too irregularly for a branch.
    binGap += step;
    l1 += endsBin[i] * Math.abs(binGap);
    binGap *= 1 - endsBin[i];
  }
  return [l1 / (n * m) / 2, variance > 0 ? area / (n * m) / Math.sqrt(variance) : 0, ks / (n * m)];
}
