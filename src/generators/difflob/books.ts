// Books as DiffLOB handles them: two-sided and uncrossed, with every level priced.
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH, type Sequence } from "../../market/sequence.js";
import { isOpen } from "../events.js";

/** One row of a Sequence's book, in which an empty level has size 0 and lies a tick beyond the one before it. */
export type Book = Float64Array;

/** `column` is that of the side's best price, and `outward` the sign of a step away from the spread. */
export const SIDES = [
  { column: ASK_PRICE, outward: 1 },
  { column: BID_PRICE, outward: -1 },
] as const;

export type Side = (typeof SIDES)[number];

export interface Books {
  rows: number;
  at(row: number): Book;
  /** NaN where there is none. */
  timeNs: Float64Array;
}

/** The first `levels` levels of the rows that are two-sided and uncrossed. */
export function openBooks(sequence: Sequence, levels: number): Books {
  const kept = new Int32Array(sequence.rows).map((_, row) => row).filter((row) => isOpen(sequence, row));
  const width = levels * LEVEL_WIDTH;
  const filled = new Float64Array(kept.length * width);
  kept.forEach((row, i) => {
    for (const { column, outward } of SIDES) {
      let from = row * sequence.levels * LEVEL_WIDTH + column;
      for (let to = i * width + column; to < (i + 1) * width; from += LEVEL_WIDTH, to += LEVEL_WIDTH) {
        const shown = Number.isFinite(sequence.book[from]);
        filled[to] = shown ? sequence.book[from] : filled[to - LEVEL_WIDTH] + outward;
        filled[to + 1] = shown && sequence.book[from + 1] > 0 ? sequence.book[from + 1] : 0;
      }
    }
  });
  return {
    rows: kept.length,
    at: (row) => filled.subarray(row * width, (row + 1) * width),
    timeNs: Float64Array.from(kept, (row) => sequence.timeNs?.[row] ?? Number.NaN),
  };
}

/** Writes a book as a Sequence's row. A side ends at its first level without size, and above a price of 0. */
export function writeBook(book: Book, target: Float64Array, at: number): void {
  for (const { column } of SIDES) {
    let ended = false;
    for (let i = column; i < book.length; i += LEVEL_WIDTH) {
      ended ||= i > column && (book[i + 1] === 0 || (book[i] <= 0 && book[column] > 0));
      target[at + i] = ended ? Number.NaN : book[i];
      target[at + i + 1] = ended ? 0 : book[i + 1];
    }
  }
}

export function midOf(book: Book): number {
  return (book[ASK_PRICE] + book[BID_PRICE]) / 2;
}

/** The distance from a level to the next price inward, which for the best level is the spread. */
export function gapAt(book: Book, { column, outward }: Side, level: number): number {
  const at = level * LEVEL_WIDTH + column;
  return level === 0 ? book[ASK_PRICE] - book[BID_PRICE] : outward * (book[at] - book[at - LEVEL_WIDTH]);
}

export function sizeAt(book: Book, { column }: Side, level: number): number {
  return book[level * LEVEL_WIDTH + column + 1];
}

/** The first level of a side at which two books differ, or −1. */
export function firstChange(before: Book, book: Book, { column }: Side): number {
  for (let at = column, level = 0; at < book.length; at += LEVEL_WIDTH, level++) {
    if (book[at] !== before[at] || book[at + 1] !== before[at + 1]) return level;
  }
  return -1;
}

/** The resting size on the ask side and on the bid side. */
export function volumes(book: Book): [number, number] {
  let [ask, bid] = [0, 0];
  for (let at = 0; at < book.length; at += LEVEL_WIDTH) {
    ask += book[at + ASK_PRICE + 1];
    bid += book[at + BID_PRICE + 1];
  }
  return [ask, bid];
}
