// The Monge Inception Distance (Berthet et al. 2026, arXiv 2605.06797) between two sets of n embeddings:
// MIND = α/(nM) · Σᵢ Σⱼ (sort(uᵢᵀX)ⱼ − sort(uᵢᵀY)ⱼ)², over M directions u uniform on the sphere, with α = 3·dimensions.
import { concatenate } from "../../stats/arrays.js";
import { deviation, mean } from "../../stats/describe.js";
import { Random } from "../../stats/random.js";
import { resample } from "../../stats/resampling/resample.js";
import type { Resampled } from "../../stats/resampling/resampled.js";
import { type Selection, selectSides } from "../../stats/resampling/selection.js";
import { weightOf } from "../../stats/resampling/weights.js";
import { type Embeddings, project } from "./embeddings.js";
import { QuantileGrid } from "./quantile-grid.js";
import { splitGaps } from "./split-gaps.js";

const DIRECTIONS = 256;
const ALPHA_PER_DIMENSION = 3;
/** Directions are handled this many at a time. Resampling uses the first batch only: the others say nearly the same. */
const BATCH = 32;
const MOST_SPLITS = 64;

function randomDirections(width: number, seed: number): Float64Array {
  const random = new Random(seed, "MIND directions");
  const directions = new Float64Array(DIRECTIONS * width).map(() => random.normal());
  for (let start = 0; start < directions.length; start += width) {
    const length = Math.hypot(...directions.subarray(start, start + width));
    for (let at = start; at < start + width; at++) directions[at] /= length;
  }
  return directions;
}

/** MIND, and the variance of the real projections averaged over the first batch of directions and over all. */
function exactMind(
  real: Embeddings,
  generated: Embeddings,
  directions: Float64Array,
): { value: number; firstVariance: number; variance: number } {
  const { count, width } = real;
  let squares = 0;
  let variances = 0;
  let firstVariance = 0;
  for (let first = 0; first < DIRECTIONS; first += BATCH) {
    const batch = directions.subarray(first * width, (first + BATCH) * width);
    const [x, y] = [project(real, batch), project(generated, batch)];
    for (let start = 0; start < x.length; start += count) {
      variances += deviation(x.subarray(start, start + count).sort()) ** 2;
      y.subarray(start, start + count).sort();
    }
    for (let i = 0; i < x.length; i++) squares += (x[i] - y[i]) ** 2;
    if (first === 0) firstVariance = variances / BATCH;
  }
  const value = (ALPHA_PER_DIMENSION * width * squares) / (count * DIRECTIONS);
  return { value, firstVariance, variance: variances / DIRECTIONS };
}

/** Both sets have the same count. */
export function mind(real: Embeddings, generated: Embeddings, seed: number): number {
  return exactMind(real, generated, randomDirections(real.width, seed)).value;
}

/** MIND with its uncertainty. The selection's items are the windows. */
export function compareMind(real: Embeddings, generated: Embeddings, selection: Selection, seed: number): Resampled {
  const { count, width } = real;
  const directions = randomDirections(width, seed);
  const { value, firstVariance, variance } = exactMind(real, generated, directions);

  const [x, y] = [real, generated].map((side) => project(side, directions.subarray(0, BATCH * width)));
  // The first batch may happen to lie along or across the main axes of the data; the variances say by how much.
  const scale = ALPHA_PER_DIMENSION * width * (variance / firstVariance || 1);
  const grid = new QuantileGrid(
    Array.from({ length: BATCH }, (_, d) =>
      concatenate([x, y].map((side) => side.subarray(d * count, (d + 1) * count))),
    ),
  );
  const sides = selectSides(grid.locate(x), grid.locate(y), { ...selection, firstHalf: undefined }, grid.cells);
  const between = (a: Float64Array, b: Float64Array): number[] => [scale * grid.meanSquaredGap(a, b)];
  const [tested] = resample({ ...selection.plan, splits: undefined }, sides, { between, squared: true }, [value]);
  const { floor, halves } = realGaps(x, selection);
  return { ...tested, floor: scale * floor, halves: scale * halves };
}

/** The floor uses no grid, which would smooth away part of it and make it depend on the model. */
function realGaps(
  projections: Float64Array,
  { plan: { splits }, real, firstHalf }: Selection,
): { floor: number; halves: number } {
  const gapOf = splitGaps(projections, real.length);
  const inFirst = new Uint8Array(real.length);
  const gaps = Array.from({ length: Math.min(splits?.real.draws ?? 0, MOST_SPLITS) }, (_, draw) => {
    for (let window = 0; splits && window < real.length; window++)
      inFirst[window] = weightOf(splits.real, draw, real[window]);
    return gapOf(inFirst);
  });
  return {
    floor: mean(gaps) * (splits?.ratio ?? 1),
    halves: firstHalf ? gapOf(Uint8Array.from(firstHalf, (unit) => Number(unit >= 0))) : Number.NaN,
  };
}
