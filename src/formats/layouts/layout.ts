import type { Sequence } from "../../market/sequence.js";
import type { Reading, ReadOptions } from "../dataset.js";
import type { Batch, Heading, Plan } from "../table.js";

/** A batch of one instrument and day. */
export interface Rows extends Batch {
  file: string;
  timeNs?: Float64Array;
}

/** What the columns of a table mean. */
export interface Layout {
  format: string;
  plan: Plan;
  /** Messages alone give pieces of no levels. */
  toPieces(batches: AsyncIterable<Rows>, reading: Reading): AsyncGenerator<Sequence>;
}

/** Undefined for a table that is not of this layout. */
export type Recogniser = (heading: Heading, options: ReadOptions) => Layout | undefined;
