import { InputError } from "../common/input-error.js";
import { NS_PER_SECOND, type Sequence } from "../market/sequence.js";
import { nameOf, readBytes } from "./bytes.js";
import type { FileRef, Reader, Reading, ReadOptions } from "./dataset.js";
import { unsettled } from "./layouts/book-columns.js";
import type { Layout, Rows } from "./layouts/layout.js";
import { snapshots } from "./layouts/snapshots.js";
import { NOT_AVAILABLE } from "./markers.js";
import type { Table } from "./table.js";
import { countTextRows, openTextTable } from "./text/text-table.js";
import { SECONDS_PER_DAY } from "./times.js";

export interface TableContent {
  reader: "table";
  file: FileRef;
}

function layoutOf(table: Table, options: ReadOptions, holds?: "messages"): Layout {
  const layout = snapshots(table, options, holds);
  if (layout) return layout;
  if (table.names) throw unsettled(table.file, table.names, "the columns' names do not say where the books are");
  const expected = holds
    ? "time, type from 1 to 7, order id, size, price and direction"
    : "four a level, perhaps after a time";
  throw new InputError(
    `${table.file}: found ${table.sample[0].length} columns without a header, expected ${expected}.`,
  );
}

async function* timedRows(table: Table, layout: Layout, reading: Reading): AsyncGenerator<Rows> {
  let midnight = Number.NaN;
  for await (const batch of table.batches(layout.plan, reading)) {
    const { seconds, nanos } = batch.fields;
    for (let row = 0; seconds && row < batch.rows; row++) {
      if (Number.isNaN(midnight) && seconds[row] >= 0)
        midnight = seconds[row] > 1e8 ? seconds[row] - (seconds[row] % SECONDS_PER_DAY) : 0;
      nanos[row] =
        seconds[row] === NOT_AVAILABLE ? Number.NaN : (seconds[row] - (midnight || 0)) * NS_PER_SECOND + nanos[row];
    }
    if (batch.rows > 0) yield { ...batch, file: table.file, timeNs: nanos };
  }
}

export async function* readTable(
  file: FileRef,
  options: ReadOptions,
  reading: Reading,
  holds?: "messages",
): AsyncGenerator<Sequence> {
  const table = await openTextTable(readBytes(file), nameOf(file));
  if (!table) return;
  try {
    const layout = layoutOf(table, options, holds);
    reading.onFormat?.(layout.format);
    yield* layout.toPieces(timedRows(table, layout, reading), reading);
  } finally {
    await table.close();
  }
}

export function countTableRows(file: FileRef): Promise<number> {
  return countTextRows(readBytes(file), nameOf(file));
}

export const reader: Reader<TableContent> = {
  async *read({ content, options }, reading) {
    for await (const piece of readTable(content.file, options, reading)) {
      if (piece.levels === 0)
        throw new InputError(`${nameOf(content.file)} holds messages, and no book file is beside it.`);
      yield piece;
    }
  },
  count: ({ content }) => countTableRows(content.file),
};
