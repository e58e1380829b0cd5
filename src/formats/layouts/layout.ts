import type { Sequence } from "../../market/sequence.js";
import type { Reading, ReadOptions } from "../dataset.js";
import type { Batch, Heading, Plan } from "../table.js";
import { plainName } from "./book-columns.js";

/** A batch of one instrument. */
export interface Rows extends Batch {
  file: string;
  timeNs?: Float64Array;
}

/** What the columns of a table mean. */
export interface Layout {
  format: string;
  plan: Plan;
  /**
   * For rows that are changes to a book rather than books. The layout is then given the instrument's earlier days too,
   * with times below 0, which it applies and does not record. `opening` names a field and the bits in it that mark a
   * row as the opening state, whose time belongs to no day.
   */
  updates?: { opening?: [field: string, bits: number] };
  /** Messages alone give pieces of no levels. */
  toPieces(batches: AsyncIterable<Rows>, reading: Reading): AsyncGenerator<Sequence>;
}

/** Undefined for a table that is not of this layout. */
export type Recogniser = (heading: Heading, options: ReadOptions) => Layout | undefined;

export const SIDES: Record<string, number> = {
  b: 1,
  bid: 1,
  bids: 1,
  buy: 1,
  a: -1,
  s: -1,
  ask: -1,
  asks: -1,
  sell: -1,
};

/** A column of labels as numbers, in place; NaN for a word that is not listed. */
export function decode({ labels, fields }: Batch, field: string, words: Record<string, number>): Float64Array {
  const codes = labels.map(plainName).map((word) => (Object.hasOwn(words, word) ? words[word] : Number.NaN));
  const column = fields[field];
  for (let row = 0; row < column.length; row++) column[row] = codes[column[row]];
  return column;
}
