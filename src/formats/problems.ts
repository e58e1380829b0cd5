import type { Reading } from "./dataset.js";

/** Kind → what its count counts, and whether it fails `--strict`. */
const KINDS = {
  "title-lines": ["lines above the table, left out", false],
  "starting-state": ["first book rows without a message, taken as the starting state", false],
  "empty-sequence": ["sequences without rows", false],
  "unknown-message": ["messages of unknown type or direction, of which only the book is used", true],
  "price-without-size": ["levels with a price but no size, taken as empty", true],
  "outside-time-range": ["rows outside the time range, left out", false],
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
