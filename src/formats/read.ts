import { joinRows, type Sequence } from "../market/sequence.js";
import type { Reading, Source } from "./dataset.js";
import { report } from "./problems.js";
import { readerOf } from "./readers.js";
import { changesRows, select } from "./select.js";

/**
 * A source's rows as consecutive pieces of a few megabytes at most, none of them empty; a small file is one piece.
 * A piece shares no memory with another. Empty levels have price NaN and size 0, and what is not available is NaN.
 * A source may have no rows, as an empty prompt has.
 */
export async function* readSource(source: Source, reading: Reading = {}): AsyncGenerator<Sequence> {
  let rows = 0;
  for await (const piece of select((await readerOf(source)).read(source, reading), source.options, reading)) {
    rows += piece.rows;
    yield piece;
  }
  if (rows === 0) report(reading, "empty-sequence", source.name, 1);
}

/** The whole sequence in memory. A source without rows gives no rows and no levels. */
export async function readWhole(source: Source, reading: Reading = {}): Promise<Sequence> {
  const pieces: Sequence[] = [];
  for await (const piece of readSource(source, reading)) pieces.push(piece);
  return pieces.length > 0 ? joinRows(pieces) : { rows: 0, levels: 0, book: new Float64Array(0) };
}

/** The number of rows that `readSource` yields. */
export async function countRows(source: Source): Promise<number> {
  const quick = changesRows(source.options)
    ? undefined
    : (source.rows ?? (await (await readerOf(source)).count?.(source)));
  if (quick !== undefined) return quick;
  let rows = 0;
  for await (const piece of readSource(source)) rows += piece.rows;
  return rows;
}
