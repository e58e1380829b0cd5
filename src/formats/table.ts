import type { Reading, TimeUnit } from "./dataset.js";
import { pick } from "./pieces.js";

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
  /** Text is then read only as far as the plan's other columns go. These fields come from the batch's `details`. */
  skim?: string[];
}

/** Consecutive rows of a table, as numbers. A blank is NaN. */
export interface Batch {
  rows: number;
  book: Float64Array;
  fields: Record<string, Float64Array>;
  labels: string[];
  /** The line, or for a binary file the row, from 1. */
  lines: Uint32Array;
  /** The line of each number that had a stray space among its digits. */
  mended?: number[];
  /** The same rows with the fields that were skimmed over, if any were. */
  details?: () => Batch;
}

/** What layouts are recognised by, whatever the kind of file. */
export interface Heading {
  file: string;
  /** The kind of file: "CSV", "Parquet". */
  container: string;
  /** Absent without a header. */
  names?: string[];
  /** The first few rows, as text. */
  sample: string[][];
  /** Symbols by instrument id, where the file lists them apart from its rows. */
  symbols?: Map<string, string>;
}

/** From one line to another, both included. */
export type Span = [first: number, last: number];

/** An open file of rows and columns. It can be read once, and must be closed. */
export interface Table extends Heading {
  /** Lines outside `span` may be passed over. */
  batches(plan: Plan, reading: Reading, span?: Span): AsyncGenerator<Batch>;
  count(): Promise<number>;
  close?(): Promise<unknown>;
}

export const ALL_LINES: Span = [1, Number.POSITIVE_INFINITY];

export function fieldNames({ fields, time }: Plan): string[] {
  return [...Object.keys(fields), ...(time ? ["seconds", "nanos"] : [])];
}

export function withoutFields(plan: Plan, names: readonly string[]): Plan {
  if (!names.some((name) => plan.fields[name])) return plan;
  return { ...plan, fields: Object.fromEntries(Object.entries(plan.fields).filter(([name]) => !names.includes(name))) };
}

/** Without a prototype it is a hash table, so that code compiled for one set of fields serves any other. */
export function noFields(): Batch["fields"] {
  return Object.create(null);
}

export function allocateBatch(plan: Plan, rows: number): Batch {
  const fields = noFields();
  for (const name of fieldNames(plan)) fields[name] = new Float64Array(rows);
  return { rows, book: new Float64Array(rows * plan.book.length), fields, labels: [], lines: new Uint32Array(rows) };
}

export function copyBatch({ rows, book, fields, labels, lines }: Batch, from = 0, to = rows): Batch {
  const copies = noFields();
  for (const name in fields) copies[name] = fields[name].slice(from, to);
  const width = book.length / rows;
  return {
    rows: to - from,
    book: book.slice(from * width, to * width),
    fields: copies,
    labels,
    lines: lines.slice(from, to),
  };
}

/** A copy of the given rows. */
export function pickBatch({ rows, book, fields, labels, lines }: Batch, picked: ArrayLike<number>): Batch {
  const columns = noFields();
  for (const name in fields) columns[name] = pick(fields[name], picked);
  return {
    rows: picked.length,
    book: pick(book, picked, book.length / rows),
    fields: columns,
    labels,
    lines: pick(lines, picked),
  };
}

/** Numbers texts in order of first appearance. */
export class Labels {
  readonly texts: string[] = [];
  readonly #indexes = new Map<string, number>();

  indexOf(text: string): number {
    const known = this.#indexes.get(text);
    if (known !== undefined) return known;
    this.#indexes.set(text, this.texts.length);
    return this.texts.push(text) - 1;
  }
}
