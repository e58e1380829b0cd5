export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

/** `sum` for hot paths. It only ever sees one kind of array, which makes it several times as fast. */
export function total(values: Float64Array): number {
  let result = 0;
  for (let i = 0; i < values.length; i++) result += values[i];
  return result;
}

/** NaN for no values, as for every function below. */
export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

/** Standard deviation with n − 1; NaN for fewer than two values. */
export function deviation(values: ArrayLike<number>): number {
  if (values.length < 2) return Number.NaN;
  const centre = mean(values);
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += (values[i] - centre) ** 2;
  return Math.sqrt(squares / (values.length - 1));
}

/** Linear interpolation, rounded as NumPy's percentile rounds it: a last bit can move a histogram edge. */
export function interpolate(from: number, to: number, fraction: number): number {
  return fraction < 0.5 ? from + (to - from) * fraction : to - (to - from) * (1 - fraction);
}

export function quantileSorted(sorted: ArrayLike<number>, share: number): number {
  if (sorted.length === 0) return Number.NaN;
  const position = (sorted.length - 1) * share;
  const below = Math.floor(position);
  return interpolate(sorted[below], sorted[Math.ceil(position)], position - below);
}

export function quantile(values: ArrayLike<number>, share: number): number {
  return quantileSorted(new Float64Array(values).sort(), share);
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

/** The mean of the values from the 25th to the 75th percentile inclusive; of two values, their mean. */
export function interquartileMean(values: ArrayLike<number>): number {
  const sorted = new Float64Array(values).sort();
  const low = quantileSorted(sorted, 0.25);
  const high = quantileSorted(sorted, 0.75);
  let [from, to] = [0, sorted.length];
  while (sorted[from] < low) from++;
  while (sorted[to - 1] > high) to--;
  return mean(from < to ? sorted.subarray(from, to) : sorted);
}

/** Pearson's correlation; NaN where either series is constant. */
export function correlation(x: ArrayLike<number>, y: ArrayLike<number>): number {
  const meanX = mean(x);
  const meanY = mean(y);
  let xy = 0;
  let xx = 0;
  let yy = 0;
  for (let i = 0; i < x.length; i++) {
    xy += (x[i] - meanX) * (y[i] - meanY);
    xx += (x[i] - meanX) ** 2;
    yy += (y[i] - meanY) ** 2;
  }
  return xy / Math.sqrt(xx * yy);
}
