import { type Sequence, sliceRows } from "../../market/sequence.js";
import { sum } from "../../stats/describe.js";

export interface Split {
  training: Sequence[];
  /** Later than all of `training`. It chooses the best step and is never trained on. */
  heldOut: Sequence[];
}

/** Given the first 80% of a day, this trains on 70% of the day and holds out 10%. */
const HELD_OUT_SHARE = 1 / 8;

export function rowCount(data: readonly { rows: number }[]): number {
  return sum(data.map(({ rows }) => rows));
}

/** Cuts data that is in order of time at one row. */
export function splitInTime(data: readonly Sequence[]): Split {
  const split: Split = { training: [], heldOut: [] };
  let left = Math.ceil((1 - HELD_OUT_SHARE) * rowCount(data));
  for (const sequence of data) {
    const cut = Math.min(left, sequence.rows);
    if (cut > 0) split.training.push(sliceRows(sequence, 0, cut));
    if (cut < sequence.rows) split.heldOut.push(sliceRows(sequence, cut));
    left -= cut;
  }
  return split;
}
