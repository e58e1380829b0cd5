import { InputError } from "../../common/input-error.js";
import { type Sequence, sliceRows } from "../../market/sequence.js";
import type { Score } from "./score.js";

/**
 * A score of your own. It gets each sequence with its prices in ticks, a long one in consecutive pieces of 65,536 rows.
 * Return one value per row, with NaN where there is none, or any smaller number of values for the sequence as a whole.
 */
export type ScoreFunction = (sequence: Sequence, context: { tick: number }) => ArrayLike<number> | number;

export type CustomScore = ScoreFunction | { measure: ScoreFunction; discrete?: boolean; unit?: string };

/** A sample as ascending `values` and the share of the sample at each. Both sides come on the same values. */
export interface Distribution {
  values: Float64Array;
  shares: Float64Array;
}

/** A distance of your own: 0 for equal distributions, and larger the more they differ. */
export type CustomDistance = (real: Distribution, generated: Distribution) => number;

export function toScore(name: string, custom: CustomScore): Score {
  const { measure, discrete, unit = "" } = typeof custom === "function" ? { measure: custom } : custom;
  if (typeof measure !== "function") throw new InputError(`The score "${name}" must be a function.`);
  return {
    name,
    needs: "books",
    unit,
    discrete,
    code: String(measure),
    lacking: "value of this score",
    start:
      ({ tick }) =>
      (chunk, out) => {
        const sequence = sliceRows(chunk, chunk.lead);
        const returned = measure(sequence, { tick });
        const values = typeof returned === "number" ? [returned] : returned;
        if (typeof values?.length !== "number" || typeof values === "string") {
          throw new InputError(`The score "${name}" returned ${String(returned)}; expected an array of numbers.`);
        }
        out.reset(Math.max(values.length, chunk.rows));
        const byRow = values.length === sequence.rows;
        for (let i = 0; i < values.length; i++) out.push(byRow ? chunk.lead + i : chunk.rows - 1, values[i]);
      },
  };
}
