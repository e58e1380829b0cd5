import { storedBytes } from "../bytes.js";
import type { Batch, Plan } from "../table.js";
import { lineBlocks } from "./blocks.js";
import type { Dialect } from "./dialect.js";
import { scan } from "./scanner.js";

/** Whole lines of a plain file, by their bytes. */
export interface Range {
  path: string;
  start: number;
  length: number;
  dialect: Dialect;
  plan: Plan;
}

export interface Scanned {
  batches: Batch[];
  lines: number;
}

/** The range's first line counts as `firstLine`. */
export async function scanRange({ path, start, length, dialect, plan }: Range, firstLine: number): Promise<Scanned> {
  const scanned: Scanned = { batches: [], lines: 0 };
  for await (const block of lineBlocks(storedBytes(path, start, length), dialect.file, firstLine)) {
    scanned.batches.push(scan(block, dialect, plan));
    scanned.lines += block.lines;
  }
  return scanned;
}
