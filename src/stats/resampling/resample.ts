import { mean, total } from "../describe.js";
import type { Plan } from "./plan.js";
import { known, type Resampled } from "./resampled.js";
import { type UnitSums, weightedSums } from "./unit-sums.js";

/** One or more distances between two sums of unit vectors. */
export interface Statistic {
  between(real: Float64Array, generated: Float64Array): number[];
  /** Whether they are squares of metrics, as MIND and FID are. */
  squared?: boolean;
  /** The greatest value that each can take, where there is one. */
  limits?: number[];
  /** The number of observations behind a vector. The default is the sum of its cells. */
  mass?(vector: Float64Array): number;
  /** The distances between (p* − p) and (q* − q), given p* and q*, where mixing the sides does not yield them. */
  noise?(real: Float64Array, generated: Float64Array): number[];
}

export interface Sides {
  real: UnitSums;
  generated: UnitSums;
  /** Where the generated side is a part of each sequence, the same part of the real ones: it takes their place in tests. */
  standIn?: UnitSums;
  /** The sum over the first half of the real data. */
  firstHalf?: Float64Array;
}

type Draws = number[][];

/** Floor, permutations and interval for each distance of a statistic. `values` are the exact distances. */
export function resample(plan: Plan, sides: Sides, statistic: Statistic, values: number[]): Resampled[] {
  const { real, generated, standIn, firstHalf } = sides;
  const { squared = false } = statistic;
  const onGrid = plan.bootstraps ? statistic.between(real.total, generated.total) : values;
  const observed = standIn ? statistic.between(standIn.total, generated.total) : onGrid;
  const permuted = permute(plan, sides, statistic);
  const { moved, noise } = bootstrap(plan, sides, statistic);
  const splits = split(plan, sides, statistic);
  // A part of a sequence can differ from the whole by nature, and that much of the floor does not shrink with more data.
  const leastFloors = standIn && statistic.between(real.total, standIn.total);
  const betweenHalves =
    firstHalf && statistic.between(firstHalf, blend(firstHalf.slice(), 1, real.total, -1, firstHalf));
  const widen = plan.bootstraps?.widen ?? 1;
  const ratio = plan.splits?.ratio ?? 1;

  return values.map((value, k) => {
    const limit = statistic.limits?.[k] ?? Number.POSITIVE_INFINITY;
    const floor = mean(known(column(splits, k))) * (squared ? ratio : Math.sqrt(ratio));
    const [lows, highs, bootstrapped] = spread(value, onGrid[k], column(moved, k), column(noise, k), {
      squared,
      widen,
      limit,
    });
    return {
      value,
      floor: Math.min(limit, Math.max(floor, leastFloors?.[k] || 0)),
      halves: betweenHalves?.[k] ?? Number.NaN,
      observed: observed[k],
      permuted: column(permuted, k),
      lows,
      highs,
      bootstrapped,
    };
  });
}

function column(draws: Draws, k: number): Float64Array {
  const values = new Float64Array(draws.length);
  for (let draw = 0; draw < draws.length; draw++) values[draw] = draws[draw][k];
  return values;
}

/** The lows, highs and bootstrapped values of a distance. A squared one is moved on its root, where it is a metric. */
function spread(
  value: number,
  onGrid: number,
  moved: Float64Array,
  noise: Float64Array,
  { squared, widen, limit }: { squared: boolean; widen: number; limit: number },
): Float64Array[] {
  const root = squared ? Math.sqrt : Number;
  const unroot = (x: number): number => (squared ? x * x : x);
  const [lows, highs, bootstrapped] = [0, 1, 2].map(() => new Float64Array(moved.length));
  for (let draw = 0; draw < moved.length; draw++) {
    const shift = widen * (root(moved[draw]) - root(onGrid));
    const radius = Math.max(widen * root(noise[draw]), Math.abs(shift));
    lows[draw] = Math.min(value, unroot(Math.max(0, root(value) - radius)));
    highs[draw] = Math.max(value, Math.min(limit, unroot(root(value) + radius)));
    bootstrapped[draw] = unroot(root(value) + shift);
  }
  return [lows, highs, bootstrapped];
}

/** out = a·x + b·y */
function blend(out: Float64Array, a: number, x: Float64Array, b: number, y: Float64Array): Float64Array {
  for (let i = 0; i < out.length; i++) out[i] = a * x[i] + b * y[i];
  return out;
}

function permute({ permutations }: Plan, { real, generated, standIn = real }: Sides, statistic: Statistic): Draws {
  if (!permutations) return [];
  const { scale } = permutations;
  const fromReal = weightedSums(standIn, permutations.real);
  const fromGenerated = weightedSums(generated, permutations.generated);
  const [realTotal, generatedTotal] = [standIn.total, generated.total];
  const [first, second] = [0, 1].map(() => new Float64Array(realTotal.length));
  return Array.from({ length: permutations.real.draws }, (_, draw) => {
    const [a, b] = [fromReal(draw), fromGenerated(draw)];
    for (let cell = 0; cell < first.length; cell++) {
      first[cell] = a[cell] + scale * b[cell];
      // Subtracting before scaling leaves an empty cell exactly empty.
      second[cell] = realTotal[cell] - a[cell] + scale * (generatedTotal[cell] - b[cell]);
    }
    return statistic.between(first, second);
  });
}

/**
 * For each draw, the distance between the resamples p* and q*, and its noise: the distance between (p* − p) and
 * (q* − q). The mixtures (p* + q)/2 and (q* + p)/2 differ by half of that, and any distance can be taken between them.
 */
function bootstrap({ bootstraps }: Plan, sides: Sides, statistic: Statistic): { moved: Draws; noise: Draws } {
  const moved: Draws = [];
  const noise: Draws = [];
  if (!bootstraps) return { moved, noise };
  const mass = statistic.mass ?? total;
  const realDraw = weightedSums(sides.real, bootstraps.real);
  const generatedDraw = weightedSums(sides.generated, bootstraps.generated);
  const p = sides.real.total;
  const q = sides.generated.total;
  const [first, second] = [new Float64Array(p.length), new Float64Array(p.length)];
  const [pMass, qMass] = [mass(p), mass(q)];
  const mixtureNoise = (pStar: Float64Array, qStar: Float64Array): number[] => {
    blend(first, pMass / mass(pStar), pStar, pMass / qMass, q);
    blend(second, qMass / mass(qStar), qStar, qMass / pMass, p);
    return statistic.between(first, second).map((distance) => distance * (statistic.squared ? 4 : 2));
  };
  for (let draw = 0; draw < bootstraps.real.draws; draw++) {
    moved.push(statistic.between(realDraw(draw), generatedDraw(draw)));
    noise.push((statistic.noise ?? mixtureNoise)(realDraw(draw), generatedDraw(draw)));
  }
  return { moved, noise };
}

function split({ splits }: Plan, { real, standIn }: Sides, statistic: Statistic): Draws {
  if (!splits) return [];
  const half = weightedSums(real, splits.real);
  const sameHalf = standIn ? weightedSums(standIn, splits.real) : half;
  const other = new Float64Array(real.total.length);
  return Array.from({ length: splits.real.draws }, (_, draw) =>
    statistic.between(half(draw), blend(other, 1, (standIn ?? real).total, -1, sameHalf(draw))),
  );
}
