import type { Band, Impact } from "../../result/result.js";
import { mean } from "../../stats/describe.js";
import type { Plan } from "../../stats/resampling/plan.js";
import { resample, type Statistic } from "../../stats/resampling/resample.js";
import { CONFIDENCE, known, lowerBound, upperBound } from "../../stats/resampling/resampled.js";
import { selectBlocks, selectSides } from "../../stats/resampling/selection.js";
import { type UnitSums, weightedSums } from "../../stats/resampling/unit-sums.js";
import type { Weights } from "../../stats/resampling/weights.js";
import { denseRows } from "../../stats/table.js";
import { type Draft, orNull } from "../draft.js";
import type { Rules } from "../protocols.js";
import { CLASSES, LAGS, POINTS } from "./recorder.js";

/** [CLASSES, LAGS]; NaN where there is no event. */
function responses(sums: Float64Array): Float64Array {
  const means = new Float64Array(POINTS);
  for (let point = 0; point < POINTS; point++) means[point] = sums[point] / sums[POINTS + point];
  return means;
}

/** ΔR of each class from the gaps between two sets of curves, over the lags that both have; NaN if there is none. */
function classDistances(gap: (point: number) => number, { impactOverLags }: Rules): Float64Array {
  return Float64Array.from(CLASSES, (_, index) => {
    let total = 0;
    let lags = 0;
    for (let i = 0; i < LAGS.length; i++) {
      const size = Math.abs(gap(index * LAGS.length + i));
      if (Number.isNaN(size)) continue;
      total += impactOverLags === "sum" && LAGS[i] === 3 ? 2 * size : size;
      lags++;
    }
    return impactOverLags === "sum" && lags > 0 ? total : total / lags;
  });
}

/** Each side's sums are [blocks, 2·POINTS]. Undefined if no class occurs on both. */
export function compareImpact(
  realSums: Float64Array,
  generatedSums: Float64Array,
  plan: Plan,
  rules: Rules,
): Draft<Impact> | undefined {
  const width = 2 * POINTS;
  const sides = selectSides(denseRows(realSums, width), denseRows(generatedSums, width), selectBlocks(plan), width);
  const { real, generated } = sides;
  const [p, q] = [responses(real.total), responses(generated.total)];
  const byClass = classDistances((point) => p[point] - q[point], rules);
  if (known(byClass).length === 0) return undefined;

  /** A resample may fill a point that one side lacks; only those of the estimate count. */
  const distance = (a: Float64Array, b: Float64Array, shift: number): number[] => {
    const [x, y] = [responses(a), responses(b)];
    return [mean(known(classDistances((point) => x[point] - y[point] - shift * (p[point] - q[point]), rules)))];
  };
  const statistic: Statistic = {
    between: (a, b) => distance(a, b, 0),
    noise: (a, b) => distance(a, b, 1),
  };
  const [estimate] = resample(plan, sides, statistic, [mean(known(byClass))]);

  const realBands = bands(real, plan.bootstraps?.real);
  const generatedBands = bands(generated, plan.bootstraps?.generated);
  const curves = CLASSES.map((name, index) => {
    const ofClass = (points: Float64Array): (number | null)[] =>
      Array.from(points.subarray(index * LAGS.length, (index + 1) * LAGS.length), orNull);
    const band = ([low, high]: Float64Array[]): Band => ({ low: ofClass(low), high: ofClass(high) });
    const curve = {
      real: ofClass(p),
      generated: ofClass(q),
      realBand: band(realBands),
      generatedBand: band(generatedBands),
      distance: orNull(byClass[index]),
    };
    return [name, curve];
  });
  return { lags: LAGS, curves: Object.fromEntries(curves), distance: estimate };
}

/** The lower and upper bootstrap percentiles of each point. */
function bands(side: UnitSums, weights: Weights | undefined): Float64Array[] {
  const sumsOf = weights && weightedSums(side, weights);
  const draws = sumsOf ? Array.from({ length: weights.draws }, (_, draw) => responses(sumsOf(draw))) : [];
  const [low, high] = [new Float64Array(POINTS), new Float64Array(POINTS)];
  const column = new Float64Array(draws.length);
  for (let point = 0; point < POINTS; point++) {
    for (let draw = 0; draw < draws.length; draw++) column[draw] = draws[draw][point];
    low[point] = lowerBound(column, (1 + CONFIDENCE) / 2);
    high[point] = upperBound(column, (1 + CONFIDENCE) / 2);
  }
  return [low, high];
}
