import type { Reading } from "./dataset.js";

/** Kind → what its count counts, and whether it fails `--strict`. */
const KINDS = {
  "title-lines": ["lines above the table, left out", false],
  "starting-state": ["first book rows without a message, taken as the starting state", false],
  "empty-sequence": ["sequences without rows", false],
  "unknown-message": ["messages of unknown type or direction, of which only the book is used", true],
  "price-without-size": ["levels with a price but no size, taken as empty", true],
  "outside-time-range": ["rows outside the time range, left out", false],
  "message-unit": ["message prices in another unit than the books', converted", false],
  "message-without-book": ["last messages whose book is not given, left out", false],
  "before-snapshot": ["updates before the first snapshot, left out", false],
  "unusable-record": ["records without a known action, a side, a price or a size, left out", true],
  "possible-gap": ["records flagged as following a gap in the feed", true],
  "unknown-order": ["cancels or trades of an order that is not in the book, not applied", true],
  oversized: ["cancels or trades of more than rests in the book, cut to what rests", true],
  "duplicate-id": ["new orders with the id of a resting order", true],
  "marketable-order": ["new orders that cross the book, traded on arrival", false],
  "not-applied": ["messages without a side, a price or a size, not applied", true],
  "stray-space": ["numbers with a space among their digits, read without it", true],
  "range-not-applied": ["rows of data without times, to which the time range does not apply", false],
  "no-time": ["rows without a time, left out", true],
} as const;

export type ProblemKind = keyof typeof KINDS;

/** Counts a problem. The first place given for a kind is the one kept. */
export function report(reading: Reading, kind: ProblemKind, file?: string, line?: number, count: number = 1): void {
  if (!reading.problems || count === 0) return;
  const known = reading.problems.find((problem) => problem.kind === kind);
  const [description, fault] = KINDS[kind];
  if (known) known.count += count;
  else reading.problems.push({ kind, description, count, file: file ?? null, line: line ?? null, fault });
}
