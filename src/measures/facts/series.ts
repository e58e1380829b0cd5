import type { FactFinding } from "../../result/result.js";
import { concatenate } from "../../stats/arrays.js";
import { mean, quantileSorted } from "../../stats/describe.js";
import { BAR_WIDTH, CHANGE, type Stretch } from "./bars.js";

export type Grid = NonNullable<FactFinding["grid"]>;
export type Finding = Omit<FactFinding, "grid">;

/** One side on one grid. A return is the mid's change in ticks; each list has one entry per stretch. */
export interface Series {
  grid: Grid;
  seed: number;
  stretches: Stretch[];
  returns: Float64Array[];
  /** Absolute returns. */
  sizes: Float64Array[];
  /** All returns end to end, and their mean. */
  pooled: Float64Array;
  drift: number;
  /** The returns other than 0. */
  moves: Float64Array;
  /** The 95th percentile of the absolute returns. */
  extremeSize: number;
}

export function column(stretch: Stretch, offset: number): Float64Array {
  const values = new Float64Array(stretch.length / BAR_WIDTH);
  for (let bar = 0; bar < values.length; bar++) values[bar] = stretch[bar * BAR_WIDTH + offset];
  return values;
}

/** At least one stretch. */
export function toSeries(stretches: Stretch[], grid: Grid, seed: number): Series {
  const returns = stretches.map((stretch) => column(stretch, CHANGE));
  const pooled = concatenate(returns);
  const sizes = returns.map((r) => r.map(Math.abs));
  const extremeSize = quantileSorted(concatenate(sizes).sort(), 0.95);
  return { grid, seed, stretches, returns, sizes, pooled, drift: mean(pooled), moves: nonZero(pooled), extremeSize };
}

export function nonZero(values: Float64Array): Float64Array {
  const kept = new Float64Array(values.length);
  let count = 0;
  for (let i = 0; i < values.length; i++) if (values[i] !== 0) kept[count++] = values[i];
  return kept.subarray(0, count);
}

export function minus(values: Float64Array, centre: number = mean(values)): Float64Array {
  const centred = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) centred[i] = values[i] - centre;
  return centred;
}

/** Sums of `width` consecutive values, starting at every `step`-th. */
export function windowSums(values: Float64Array, width: number, step: number): Float64Array {
  const sums = new Float64Array(Math.max(0, Math.floor((values.length - width) / step) + 1));
  for (let i = 0; i < sums.length; i++) {
    let total = 0;
    for (let at = i * step, end = at + width; at < end; at++) total += values[at];
    sums[i] = total;
  }
  return sums;
}

export function decide(passes: boolean, statistic: number, detail: string): Finding {
  if (!Number.isFinite(statistic)) return undetermined("the values that it compares do not vary");
  return { verdict: passes ? "pass" : "fail", statistic, detail };
}

export function undetermined(why: string): Finding {
  return { verdict: "undetermined", statistic: null, detail: why };
}
