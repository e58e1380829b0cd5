// Many permutation tests on blocks that were measured once.
import type { Sequence } from "../../market/sequence.js";
import type { Random } from "../../stats/random.js";
import { sumByUnit, weightedSums } from "../../stats/resampling/unit-sums.js";
import { makeWeights, type Weights } from "../../stats/resampling/weights.js";
import type { SparseRows } from "../../stats/table.js";

/** A test raises the alarm at p ≤ this. */
export const LEVEL = 0.01;

/** Real blocks and their distorted copies, as one measure sees them: counts in cells, which add up over blocks. */
export interface Measured {
  blocks: number;
  cells: number;
  items: SparseRows;
  /** By item: its block if it is real, and that plus `blocks` if it is distorted. */
  owners: Int32Array;
  /** The test statistic between two sums of `size` blocks each. */
  statistic(size: number): (first: Float64Array, second: Float64Array) => number;
}

/** One way to look for a difference. `measure` gives undefined where it has too little to work on. */
export interface Detector {
  /** The scores that it is made of, if any. */
  scores?: string[];
  measure(distorted: readonly Sequence[]): Promise<Measured | undefined>;
}

/** Calls `use` with the two sums of each draw of `labels`, until it returns false. */
export function forEachDeal(
  { items, owners, cells }: Omit<Measured, "statistic">,
  unitOfOwner: Int32Array,
  labels: Weights,
  use: (first: Float64Array, second: Float64Array) => boolean,
): void {
  const units = owners.map((owner) => unitOfOwner[owner]);
  const sums = sumByUnit(items, units, cells);
  const draw = weightedSums(sums, labels);
  const { total } = sums;
  const second = new Float64Array(cells);
  for (let i = 0; i < labels.draws; i++) {
    const first = draw(i);
    for (let cell = 0; cell < cells; cell++) second[cell] = total[cell] - first[cell];
    if (!use(first, second)) return;
  }
}

/** Weight 1 on `size` of twice as many units: the first of them in draw 0, and random ones in the others. */
export function dealLabels(size: number, draws: number, random: Random): Weights {
  const labels = new Float64Array(2 * size).fill(1, 0, size);
  return makeWeights(2 * size, draws, (draw) => (draw === 0 ? labels : random.shuffle(labels)));
}

/** Deals `size` real blocks to units 0 on, and the distorted copies of as many OTHER blocks to the units after them. */
export function dealBlocks(blocks: number, size: number, random: Random): Int32Array {
  const unitOfOwner = new Int32Array(2 * blocks).fill(-1);
  const order = random.permutation(blocks);
  for (let unit = 0; unit < 2 * size; unit++) unitOfOwner[order[unit] + (unit < size ? 0 : blocks)] = unit;
  return unitOfOwner;
}

/** Trials share a set of permutations, but not for so long that its luck shows in the rate. */
const TRIALS_PER_SET = 10;

/** The share of trials in which `size` real blocks differ at p ≤ 0.01 from the distorted copies of `size` others. */
export function detectionRate(
  measured: Measured,
  size: number,
  { trials, permutations }: { trials: number; permutations: number },
  random: Random,
): number {
  const between = measured.statistic(size);
  // p = (1 + those at least as far apart)/(1 + permutations), so a test is over once it has met one too many.
  const allowed = Math.floor(LEVEL * (permutations + 1) + 1e-9) - 1;
  let labels: Weights | undefined;
  let detected = 0;
  for (let trial = 0; trial < trials; trial++) {
    if (!labels || trial % TRIALS_PER_SET === 0) labels = dealLabels(size, 1 + permutations, random);
    let observed: number | undefined;
    let asFar = 0;
    forEachDeal(measured, dealBlocks(measured.blocks, size, random), labels, (first, second) => {
      const distance = between(first, second);
      if (observed === undefined) observed = distance - 1e-9 * Math.abs(distance);
      else if (!(distance < observed)) asFar++;
      return asFar <= allowed;
    });
    if (asFar <= allowed) detected++;
  }
  return detected / trials;
}
