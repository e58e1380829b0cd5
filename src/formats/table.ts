import type { Reading, TimeUnit } from "./dataset.js";

/** A column to read. A `label` becomes an index into the batch's `labels`, and a `date` days since 1970. */
export interface Field {
  column: number;
  kind: "number" | "id" | "label" | "date";
}

/** Which columns of a table to read, and as what. */
export interface Plan {
  /** The column of each value of a book row. */
  book: number[];
  fields: Record<string, Field>;
  /** Gives the fields `seconds` (since 1970, or since midnight) and `nanos`, which are exact as a pair. */
  time?: { column: number; unit: TimeUnit };
}

/** Consecutive rows of a table, as numbers. A blank is NaN. */
export interface Batch {
  rows: number;
  book: Float64Array;
  fields: Record<string, Float64Array>;
  labels: string[];
  /** The line, or for a binary file the row, from 1. */
  lines: Uint32Array;
}

/** What layouts are recognised by, whatever the kind of file. */
export interface Heading {
  file: string;
  /** Absent without a header. */
  names?: string[];
  /** The first few rows, as text. */
  sample: string[][];
}

/** An open file of rows and columns. It can be read once, and must be closed. */
export interface Table extends Heading {
  batches(plan: Plan, reading: Reading): AsyncGenerator<Batch>;
  close(): Promise<unknown>;
}
