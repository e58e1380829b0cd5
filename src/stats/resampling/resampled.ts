/**
 * A distance with everything drawn for it, kept so that distances can be averaged before their uncertainty is read off.
 * Each array has a number per draw, or none where there were too few blocks. NaN means unknown.
 */
export interface Resampled {
  value: number;
  floor: number;
  halves: number;
  /** The value as the permutations compute it, on their fixed grid. */
  observed: number;
  permuted: Float64Array;
  /** The value moved down and up by the noise of each bootstrap draw. */
  lows: Float64Array;
  highs: Float64Array;
  /** The value moved by as much as each bootstrap draw moves the distance. */
  bootstrapped: Float64Array;
}

export const CONFIDENCE = 0.99;

export function isResampled(value: unknown): value is Resampled {
  return typeof value === "object" && value !== null && "permuted" in value;
}

/**
 * Applies an average draw by draw, to the parts that are known in that draw. `indices` says which those are.
 * The parts must come from one plan, or from independent data.
 */
export function combine(
  parts: readonly Resampled[],
  average: (values: number[], indices: number[]) => number,
): Resampled {
  const over = (pick: (part: Resampled) => number): number => {
    const values: number[] = [];
    const indices: number[] = [];
    for (let index = 0; index < parts.length; index++) {
      const value = pick(parts[index]);
      if (Number.isNaN(value)) continue;
      values.push(value);
      indices.push(index);
    }
    return values.length > 0 ? average(values, indices) : Number.NaN;
  };
  const overDraws = (key: "permuted" | "lows" | "highs" | "bootstrapped"): Float64Array =>
    new Float64Array(Math.min(...parts.map((part) => part[key].length))).map((_, i) => over((part) => part[key][i]));
  return {
    value: over((part) => part.value),
    floor: over((part) => part.floor),
    halves: over((part) => part.halves),
    observed: over((part) => part.observed),
    permuted: overDraws("permuted"),
    lows: overDraws("lows"),
    highs: overDraws("highs"),
    bootstrapped: overDraws("bootstrapped"),
  };
}

/** A copy without the NaNs. */
export function known(draws: Float64Array): Float64Array {
  const kept = new Float64Array(draws.length);
  let count = 0;
  for (let i = 0; i < draws.length; i++) if (!Number.isNaN(draws[i])) kept[count++] = draws[i];
  return kept.subarray(0, count);
}

/** The draw that a further one stays within with probability `level`, on the given side; NaN without draws. */
function bound(draws: Float64Array, level: number, side: 1 | -1): number {
  const values = known(draws);
  if (values.length === 0) return Number.NaN;
  // Only the few outermost are kept, in descending order, which is far quicker than sorting all.
  const rank = Math.min(values.length, Math.ceil(level * (values.length + 1)));
  const outermost = new Float64Array(values.length - rank + 1).fill(Number.NEGATIVE_INFINITY);
  const last = outermost.length - 1;
  for (let i = 0; i < values.length; i++) {
    const value = side * values[i];
    if (value <= outermost[last]) continue;
    let at = last;
    for (; at > 0 && outermost[at - 1] < value; at--) outermost[at] = outermost[at - 1];
    outermost[at] = value;
  }
  return side * outermost[last];
}

export function upperBound(draws: Float64Array, level: number = CONFIDENCE): number {
  return bound(draws, level, 1);
}

export function lowerBound(draws: Float64Array, level: number = CONFIDENCE): number {
  return bound(draws, level, -1);
}

/** (1 + the permutations at least as far apart as the data)/(1 + all permutations); NaN without any. */
export function pValue({ observed, permuted }: Pick<Resampled, "observed" | "permuted">): number {
  const draws = known(permuted);
  if (draws.length === 0 || Number.isNaN(observed)) return Number.NaN;
  // A tie counts, though another order of summation may have moved its last bits.
  const threshold = observed - 1e-9 * Math.abs(observed) - 1e-14;
  let asFar = 0;
  for (let i = 0; i < draws.length; i++) if (draws[i] >= threshold) asFar++;
  return (1 + asFar) / (1 + draws.length);
}
