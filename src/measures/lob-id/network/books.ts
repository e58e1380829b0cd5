import { type Sequence, sliceRows } from "../../../market/sequence.js";

/** A sequence that is too long to hold, and gives any of its rows when asked. */
export interface StoredBooks {
  rows: number;
  levels: number;
  read(from: number, to: number): Sequence;
}

export type Books = Sequence | StoredBooks;

/** Long work on books, which pauses after each piece and tells how many rows that took it further. */
export type Pass<Value> = Generator<number, Value>;

/** Rows that a pass reads at a time. */
export const PASS_ROWS = 16_384;

/** Rows `from` up to but not including `to`. They may share memory with `books`. */
export function rowsIn(books: Books, from: number, to: number): Sequence {
  return "read" in books ? books.read(from, to) : sliceRows(books, from, to);
}

/** The same rows, without reading them. */
export function partOf(books: Books, from: number, to: number): StoredBooks {
  return { rows: to - from, levels: books.levels, read: (first, end) => rowsIn(books, from + first, from + end) };
}

/** Consecutive parts of up to `rows` rows, each with the first `overlap` rows of the next. */
export function partsOf(books: Books, rows: number, overlap = 0): StoredBooks[] {
  return Array.from({ length: Math.ceil((books.rows - overlap) / rows) }, (_, i) =>
    partOf(books, i * rows, Math.min((i + 1) * rows + overlap, books.rows)),
  );
}

export function allOf(books: Books): Sequence {
  return rowsIn(books, 0, books.rows);
}
