import { InputError } from "../../common/input-error.js";
import type { Distances } from "../../result/result.js";
import { type BinRule, binEnds } from "../../stats/bins.js";
import { total } from "../../stats/describe.js";
import { type Axis, distances, type WassersteinScale } from "../../stats/distances.js";
import { resample, type Statistic } from "../../stats/resampling/resample.js";
import type { Resampled } from "../../stats/resampling/resampled.js";
import { type Selection, selectSides } from "../../stats/resampling/selection.js";
import { lookUp, type SparseRows, totalCounts } from "../../stats/table.js";
import type { Draft } from "../draft.js";
import type { CustomDistance } from "./custom.js";

/** The values of one score on both sides, by segment, numbered by their place in `support`. */
export interface Samples {
  support: Float64Array;
  real: SparseRows;
  generated: SparseRows;
}

export interface Method extends BinRule {
  wassersteinScale: WassersteinScale;
  customDistances: Record<string, CustomDistance>;
}

export interface Comparison {
  distances: Draft<Distances>;
  /** The distinct values that were compared, and each side's count of them. */
  values: Float64Array;
  real: Float64Array;
  generated: Float64Array;
}

/** Resampling works on cells: the L1 bins, cut further so that each holds at most this share of the pooled values. */
const CELL_SHARE = 1 / 96;

/** Every distance between the selected real and generated values; undefined if either side has none. */
export function compareSamples(samples: Samples, selection: Selection, method: Method): Comparison | undefined {
  const size = samples.support.length;
  const { values, real, generated, pooled, placeOf } = occupied(
    samples.support,
    totalCounts(samples.real, size, selection.real),
    totalCounts(samples.generated, size, selection.generated),
  );
  if (total(real) === 0 || total(generated) === 0) return undefined;
  const axis = { points: values, endsBin: binEnds({ values, counts: pooled }, method) };
  const { grid, cellOfPlace } = coarsen(axis, pooled);
  const cellOf = lookUp(cellOfPlace, placeOf);

  const scale = method.wassersteinScale;
  const builtIn: Statistic = {
    between: (a, b) => distances(grid, a, b, scale),
    limits: [1, Number.POSITIVE_INFINITY, 1],
  };
  const exact = distances(axis, real, generated, scale);
  const sides = selectSides(samples.real, samples.generated, selection, grid.points.length, cellOf);
  const [l1, wasserstein, ks] = resample(selection.plan, sides, builtIn, exact);
  const result: Comparison = { distances: { l1, wasserstein, ks }, values, real, generated };

  const names = Object.keys(method.customDistances);
  if (names.length > 0) {
    // Nothing is known of a user's distance, so it is resampled on the values themselves.
    const custom = customStatistic(values, method.customDistances);
    const ungridded = selectSides(samples.real, samples.generated, selection, values.length, placeOf);
    const results = resample(selection.plan, ungridded, custom, checked(names, custom.between(real, generated)));
    result.distances.custom = Object.fromEntries<Resampled>(names.map((name, k) => [name, results[k]]));
  }
  return result;
}

/** Drops the values that neither side has. `placeOf` is the new index of each value that stays. */
function occupied(
  support: Float64Array,
  real: Float64Array,
  generated: Float64Array,
): Omit<Comparison, "distances"> & { pooled: Float64Array; placeOf: Uint32Array } {
  const values = new Float64Array(support.length);
  const pooled = new Float64Array(support.length);
  const placeOf = new Uint32Array(support.length);
  let kept = 0;
  for (let id = 0; id < support.length; id++) {
    if (real[id] + generated[id] === 0) continue;
    placeOf[id] = kept;
    values[kept] = support[id];
    pooled[kept] = real[id] + generated[id];
    real[kept] = real[id];
    generated[kept++] = generated[id];
  }
  const cut = (column: Float64Array): Float64Array => column.subarray(0, kept);
  return { values: cut(values), real: cut(real), generated: cut(generated), pooled: cut(pooled), placeOf };
}

/** Joins neighbouring points of one bin into cells, each standing at the mean of its values. */
function coarsen({ points, endsBin }: Axis, pooled: Float64Array): { grid: Axis; cellOfPlace: Uint32Array } {
  const capacity = CELL_SHARE * total(pooled);
  const cellOfPlace = new Uint32Array(points.length);
  const centres: number[] = [];
  const ends: number[] = [];
  let count = 0;
  let moment = 0;
  for (let i = 0; i < points.length; i++) {
    cellOfPlace[i] = centres.length;
    count += pooled[i];
    moment += pooled[i] * points[i];
    if (endsBin[i] === 0 && count + pooled[i + 1] <= capacity) continue;
    centres.push(moment / count);
    ends.push(endsBin[i]);
    count = 0;
    moment = 0;
  }
  return { grid: { points: Float64Array.from(centres), endsBin: Uint8Array.from(ends) }, cellOfPlace };
}

function customStatistic(values: Float64Array, custom: Record<string, CustomDistance>): Statistic {
  const sharesOf = (counts: Float64Array): Float64Array => {
    const all = total(counts);
    return counts.map((count) => count / all);
  };
  return {
    between: (real, generated) =>
      Object.values(custom).map((distance) =>
        total(real) > 0 && total(generated) > 0
          ? distance({ values, shares: sharesOf(real) }, { values, shares: sharesOf(generated) })
          : Number.NaN,
      ),
  };
}

function checked(names: string[], values: number[]): number[] {
  const bad = values.findIndex((value) => !(Number.isFinite(value) && value >= 0));
  if (bad < 0) return values;
  throw new InputError(`The distance "${names[bad]}" returned ${values[bad]}; expected a finite number from 0 up.`);
}
