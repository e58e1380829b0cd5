import type { Sequence } from "../market/sequence.js";
import type { ArrayColumns } from "./binary/arrays.js";
import { Clock, countFrom, dayOf } from "./clock.js";
import type { FileRef, Reader, Reading, ReadOptions } from "./dataset.js";
import { heldBatches } from "./held.js";
import type { Layout, Rows } from "./layouts/layout.js";
import { recognise } from "./layouts/recognise.js";
import { KEY_ROLES } from "./layouts/roles.js";
import { openTable } from "./open-table.js";
import { mayHoldSeveral, OneSequence, type Part, rowsOfPart } from "./parts.js";
import { type ProblemKind, report } from "./problems.js";
import { type Batch, type Table, withoutFields } from "./table.js";
import { isDated } from "./times.js";

export interface TableContent {
  reader: "table";
  file: FileRef;
  /** For NumPy files, which `file` then only names. */
  arrays?: ArrayColumns;
  /** Absent where the table is known to be one sequence. */
  part?: Part;
}

export async function tableOf({ file, arrays }: TableContent): Promise<Table | undefined> {
  return arrays ? (await import("./binary/arrays.js")).arrayTable(arrays) : openTable(file);
}

async function* tableBatches(
  table: Table,
  layout: Layout,
  part: Part | undefined,
  options: ReadOptions,
  reading: Reading,
): AsyncGenerator<Batch> {
  const clock = new Clock(table, layout.plan, options);
  const splitter = new OneSequence();
  const unknown = !part && mayHoldSeveral(layout, clock);
  const plan = withoutFields(layout.plan, part?.whole ? ["symbol", ...KEY_ROLES] : ["symbol"]);
  for await (const batch of table.batches(plan, reading, part?.span)) {
    clock.localise(batch);
    if (unknown) splitter.check(batch, table.file);
    yield part ? rowsOfPart(batch, splitter, part, layout) : batch;
  }
}

async function* withTimes(
  batches: AsyncIterable<Batch>,
  file: string,
  partDay: number = Number.NaN,
): AsyncGenerator<Rows> {
  let day = partDay;
  for await (const batch of batches) {
    const first = Number.isNaN(day) ? batch.fields.seconds?.find((seconds) => seconds >= 0) : undefined;
    if (first !== undefined) day = isDated(first) ? dayOf(first) : 0;
    const { rows, book, fields, labels, lines } = batch;
    if (rows > 0)
      yield { rows, book, fields, labels, lines, file, timeNs: fields.nanos && countFrom(day || 0, batch, 0, rows) };
  }
}

/** `holds` is given for the message file of a pair. */
export async function* readTable(
  content: TableContent,
  options: ReadOptions,
  reading: Reading,
  holds?: "messages",
): AsyncGenerator<Sequence> {
  const { part } = content;
  const table = part?.held ? undefined : await tableOf(content);
  const heading = table ?? part?.held?.heading;
  if (!heading) return;
  for (const { kind, file, line, count } of part?.held?.problems ?? [])
    report(reading, kind as ProblemKind, file ?? undefined, line ?? undefined, count);
  try {
    const layout = await recognise(heading, options, holds);
    reading.onFormat?.(`${layout.format} (${heading.container})`);
    const batches = part?.held
      ? heldBatches(part.held, part, layout)
      : tableBatches(table as Table, layout, part, options, reading);
    yield* layout.toPieces(withTimes(batches, heading.file, part?.day), reading, part?.start?.state);
  } finally {
    await table?.close?.();
  }
}

/** Undefined where the rows of the file are not those of the sequence. */
export async function countTableRows(
  file: FileRef,
  options: ReadOptions,
  holds?: "messages",
): Promise<number | undefined> {
  const table = await openTable(file);
  try {
    return table?.names && (await recognise(table, options, holds)).updates ? undefined : ((await table?.count()) ?? 0);
  } finally {
    await table?.close?.();
  }
}

/** At a depth of 0, a feed of updates counts its rows and records none. */
async function countUpdates(content: TableContent, options: ReadOptions): Promise<number> {
  let rows = 0;
  for await (const piece of readTable(content, { ...options, depth: 0 }, {})) rows += piece.rows;
  return rows;
}

export const reader: Reader<TableContent> = {
  read: ({ content, options }, reading) => readTable(content, options, reading),
  // A part whose source does not state its rows is one of updates.
  count: async ({ content, options }) =>
    content.part ? countUpdates(content, options) : content.arrays ? undefined : countTableRows(content.file, options),
};
