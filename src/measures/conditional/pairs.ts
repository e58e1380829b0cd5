import { shared } from "../../stats/arrays.js";
import { Dictionary } from "../../stats/dictionary.js";
import type { Table } from "../../stats/table.js";
import type { Series } from "../scores/score.js";

const RADIX = 2 ** 26;

/** Codes each (value, condition) pair as one number, so that pairs are counted as plain values are. */
export class PairCoder {
  readonly #values = new Dictionary();
  readonly #conditions = new Dictionary();
  #held = Number.NaN;

  constructor(readonly ownRowOnly: boolean) {}

  startSequence(): void {
    this.#held = Number.NaN;
  }

  /** Pairs each value of a chunk with the condition's latest value at or before its row. */
  join(score: Series, condition: Series, out: Series): void {
    let next = 0;
    let heldRow = -1;
    for (let i = 0; i < score.length; i++) {
      const row = score.rows[i];
      while (next < condition.length && condition.rows[next] <= row) {
        heldRow = condition.rows[next];
        this.#held = condition.values[next++];
      }
      if (Number.isNaN(this.#held) || (this.ownRowOnly && heldRow !== row)) continue;
      out.push(row, this.#conditions.idOf(this.#held) * RADIX + this.#values.idOf(score.values[i]));
    }
    if (condition.length > 0) this.#held = condition.values[condition.length - 1];
  }

  decode(codes: Table): Table {
    const values = this.#values.values();
    const conditions = this.#conditions.values();
    return {
      ...codes,
      values: shared(codes.values.map((code) => values[code % RADIX])),
      given: shared(codes.values.map((code) => conditions[Math.floor(code / RADIX)])),
    };
  }
}

/** A table of pairs from a score's table and a condition for each segment. A segment whose condition is NaN is emptied. */
export function pairBySegment(table: Table, conditions: readonly number[]): Table {
  const values = new Float64Array(table.ids.length);
  const given = new Float64Array(table.ids.length);
  const counts = new Uint32Array(table.ids.length);
  const starts = new Uint32Array(table.starts.length);
  let kept = 0;
  for (const [segment, condition] of conditions.entries()) {
    for (let entry = table.starts[segment]; entry < table.starts[segment + 1] && !Number.isNaN(condition); entry++) {
      values[kept] = table.values[table.ids[entry]];
      given[kept] = condition;
      counts[kept++] = table.counts[entry];
    }
    starts[segment + 1] = kept;
  }
  return {
    values: shared(values.subarray(0, kept)),
    given: shared(given.subarray(0, kept)),
    starts: shared(starts),
    ids: shared(new Uint32Array(kept).map((_, entry) => entry)),
    counts: shared(counts.subarray(0, kept)),
  };
}
