// Normal scores: a value becomes the standard normal value of the same rank, and back. So a network works on numbers
// of one size in any market, and what it makes decodes to values that the data has, such as round lots.
import { z } from "zod";
import { countBelow } from "../../stats/arrays.js";
import type { Random } from "../../stats/random.js";

/** Scores run from minus this to this, which leaves out 1 value in 4,000 at each end. */
export const SCORE_LIMIT = 3.5;
const BINS = 1024;
const BIN_WIDTH = (2 * SCORE_LIMIT) / BINS;

const centreOf = (bin: number): number => (bin + 0.5) * BIN_WIDTH - SCORE_LIMIT;

/** The normal law's mass below each bin's lower edge, and 1 at the end. */
const MASS_BELOW = ((): Float64Array => {
  const below = new Float64Array(BINS + 1);
  for (let bin = 0; bin < BINS; bin++) below[bin + 1] = below[bin] + Math.exp(-(centreOf(bin) ** 2) / 2);
  return below.map((mass) => mass / below[BINS]);
})();

/** The data's quantile at each bin of scores. */
const quantilesSchema = z
  .array(z.number())
  .length(BINS)
  .refine((values) => values.every((value, i) => i === 0 || value >= values[i - 1]), "Expected ascending values");

/** All 0 where there are no values. */
export function quantilesOf(values: ArrayLike<number>): number[] {
  const sorted = Float64Array.from(values).sort();
  const share = (bin: number): number => (MASS_BELOW[bin] + MASS_BELOW[bin + 1]) / 2;
  return Array.from({ length: BINS }, (_, bin) => sorted[Math.floor(share(bin) * sorted.length)] ?? 0);
}

/** The last index of a strictly ascending list whose entry is at most `value`, or 0. */
function floorIndex(list: Float64Array, value: number): number {
  const below = countBelow(list, value);
  return list[below] === value ? below : Math.max(0, below - 1);
}

/** The score below which this share of values lies. */
export function scoreAt(share: number): number {
  return centreOf(Math.min(BINS - 1, floorIndex(MASS_BELOW, share)));
}

export class Scale {
  /** The distinct quantiles, the share of the data below each, and the mean score of each. */
  readonly #values: Float64Array;
  readonly #below: Float64Array;
  readonly #scores: Float64Array;

  constructor(readonly quantiles: readonly number[]) {
    const starts = [...quantiles.keys()].filter((bin) => bin === 0 || quantiles[bin] !== quantiles[bin - 1]);
    this.#values = Float64Array.from(starts, (bin) => quantiles[bin]);
    this.#below = Float64Array.from([...starts, BINS], (bin) => MASS_BELOW[bin]);
    this.#scores = Float64Array.from(starts, (start, i) => {
      let total = 0;
      for (let bin = start; bin < (starts[i + 1] ?? BINS); bin++)
        total += centreOf(bin) * (MASS_BELOW[bin + 1] - MASS_BELOW[bin]);
      return total / (this.#below[i + 1] - this.#below[i]);
    });
  }

  /** Equal values get equal scores. */
  score(value: number): number {
    return this.#scores[floorIndex(this.#values, value)];
  }

  /** A score drawn from all that stand for the value, so that the scores of a discrete quantity are normal too. */
  drawScore(value: number, random: Random): number {
    const i = floorIndex(this.#values, value);
    return scoreAt(this.#below[i] + random.uniform() * (this.#below[i + 1] - this.#below[i]));
  }

  value(score: number): number {
    return this.quantiles[Math.max(0, Math.min(BINS - 1, Math.floor((score + SCORE_LIMIT) / BIN_WIDTH) || 0))];
  }
}

/** A schema for the quantiles of each named quantity. */
export function scalesSchema<Name extends string>(names: readonly Name[]): z.ZodType<Record<Name, number[]>> {
  return z.record(z.enum(names), quantilesSchema) as z.ZodType<Record<Name, number[]>>;
}

export function openScales<Name extends string>(quantiles: Record<Name, number[]>): Record<Name, Scale> {
  const entries = Object.entries<number[]>(quantiles).map(([name, values]) => [name, new Scale(values)]);
  return Object.fromEntries(entries);
}
