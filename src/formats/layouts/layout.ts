import type { Sequence } from "../../market/sequence.js";
import type { Reading, ReadOptions } from "../dataset.js";
import type { Batch, Heading, Plan } from "../table.js";
import { plainName } from "./book-columns.js";
import type { Feed, FeedState } from "./feed.js";

/** A batch of one instrument. */
export interface Rows extends Batch {
  file: string;
  timeNs?: Float64Array;
}

/** What the columns of a table mean. */
export interface Layout {
  format: string;
  plan: Plan;
  updates?: Updates;
  /** Messages alone give pieces of no levels. `start` is where a feed of updates stood before the first row. */
  toPieces(batches: AsyncIterable<Rows>, reading: Reading, start?: FeedState): AsyncGenerator<Sequence>;
}

/** For rows that are changes to a book rather than books. Those of other days are applied and not recorded. */
export interface Updates {
  /** A field, and the bits in it that mark a row as the opening state, whose time belongs to no day. */
  opening?: [field: string, bits: number];
  /** Turns a batch's fields into the numbers that the feed expects. */
  decode(batch: Batch): void;
  feed(levels: number, reading: Reading): Feed;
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
  return recode(fields[field], Float64Array.from(codes));
}

export function recode(column: Float64Array, codes: Float64Array): Float64Array {
  for (let row = 0; row < column.length; row++) column[row] = codes[column[row] | 0];
  return column;
}
