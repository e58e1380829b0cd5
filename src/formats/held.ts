// The rows of a table sorted by part, so that a table of many parts is not read again for each.

import type { Problem } from "../result/result.js";
import { countBelow } from "../stats/arrays.js";
import type { Clock } from "./clock.js";
import type { Layout } from "./layouts/layout.js";
import { KEY_ROLES } from "./layouts/roles.js";
import { pieceRows } from "./limits.js";
import { type Part, type Run, Splitter } from "./parts.js";
import { readFrom, type Store, writeTo } from "./store.js";
import {
  allocateBatch,
  type Batch,
  copyBatch,
  fieldNames,
  type Heading,
  Labels,
  noFields,
  type Plan,
  type Table,
  withoutFields,
} from "./table.js";

/** Values that wait to be stored, over all parts: 32 MB. */
const WAITING_VALUES = 2 ** 22;

/** Consecutive rows of a store, each its line, its fields and its book. */
interface Region {
  store: Store;
  start: number;
  rows: number;
  /** Only those in use, since each source is copied to a thread with its own. */
  labels: string[];
}

/** All that is needed to read a part without opening its file. */
export class Held {
  readonly heading: Heading;

  constructor(
    /** The updates of one instrument are held as the batches that were parsed, in memory that threads share. */
    readonly rows: Region | Batch[],
    { file, container, names, sample }: Heading,
    /** What was met while the parts were taken in. The first of them reports it. */
    readonly problems: Problem[],
  ) {
    this.heading = { file, container, names, sample };
  }

  /** Whether a part is held depends on the machine's room, so it stays out of a source's description. */
  toJSON(): undefined {
    return undefined;
  }
}

function heldPlan({ plan }: Layout): Plan {
  return withoutFields(plan, ["symbol", ...KEY_ROLES]);
}

function widthOf(plan: Plan): number {
  return 1 + fieldNames(plan).length + plan.book.length;
}

/** Parts that are kept by updates share the rows of their key. */
function shelfName({ key, name }: Part | Run, { updates }: Layout): string {
  return updates ? key : name;
}

function shelfRows(parts: Part[], layout: Layout): Map<string, number> {
  return new Map(parts.map((part) => [shelfName(part, layout), layout.updates ? part.keyRows : part.rows]));
}

/** The size of the store that `holdParts` needs. */
export function heldValues(parts: Part[], layout: Layout): number {
  return widthOf(heldPlan(layout)) * [...shelfRows(parts, layout).values()].reduce((all, rows) => all + rows, 0);
}

export function heldBytes({ rows }: Batch, layout: Layout): number {
  return 8 * rows * widthOf(heldPlan(layout));
}

/** A copy of the held fields of a batch of updates. */
export function toShared({ rows, fields, labels, lines }: Batch, layout: Layout): Batch {
  const names = fieldNames(heldPlan(layout));
  const memory = new SharedArrayBuffer(rows * (8 * names.length + 4));
  const copy: Batch = { rows, book: new Float64Array(0), fields: noFields(), labels, lines };
  for (const [index, name] of names.entries()) {
    copy.fields[name] = new Float64Array(memory, 8 * rows * index, rows);
    copy.fields[name].set(fields[name]);
  }
  copy.lines = new Uint32Array(memory, 8 * rows * names.length, rows);
  copy.lines.set(lines);
  return copy;
}

/** A batch with its held fields in order. */
interface Columns {
  batch: Batch;
  fields: Float64Array[];
  isLabel: boolean[];
}

/** Fills one region, some rows at a time. */
class Shelf {
  readonly region: Region;
  readonly #labels = new Labels();
  readonly #waiting: Float64Array;
  #count = 0;

  constructor(
    store: Store,
    start: number,
    readonly rows: number,
    readonly width: number,
    waitingRows: number,
  ) {
    this.region = { store, start, rows: 0, labels: this.#labels.texts };
    this.#waiting = new Float64Array(width * Math.min(rows, waitingRows));
  }

  add({ batch: { book, labels, lines }, fields, isLabel }: Columns, row: number): void {
    const waiting = this.#waiting;
    const bookWidth = this.width - 1 - fields.length;
    let at = this.#count * this.width;
    // A file that is still being written has more rows than were counted.
    if (this.region.rows + this.#count === this.rows) return;
    waiting[at++] = lines[row];
    for (let i = 0; i < fields.length; i++)
      waiting[at++] = isLabel[i] ? this.#labels.indexOf(labels[fields[i][row]]) : fields[i][row];
    for (let from = row * bookWidth, end = from + bookWidth; from < end; from++) waiting[at++] = book[from];
    this.#count++;
    if (at === waiting.length) this.flush();
  }

  flush(): void {
    const { region, width } = this;
    writeTo(region.store, region.start + region.rows * width, this.#waiting.subarray(0, this.#count * width));
    region.rows += this.#count;
    this.#count = 0;
  }
}

/** Reads the table once and gives each part its rows. */
export async function holdParts(
  table: Table,
  layout: Layout,
  clock: Clock,
  parts: Part[],
  store: Store,
): Promise<void> {
  const plan = heldPlan(layout);
  const [names, width] = [fieldNames(plan), widthOf(plan)];
  const isLabel = names.map((name) => plan.fields[name]?.kind === "label");
  const sizes = shelfRows(parts, layout);
  const waitingRows = Math.min(pieceRows(width / 4), Math.ceil(WAITING_VALUES / width / sizes.size));
  const shelves = new Map<string, Shelf>();
  let start = 0;
  for (const [name, rows] of sizes) {
    shelves.set(name, new Shelf(store, start, rows, width, waitingRows));
    start += rows * width;
  }
  const problems: Problem[] = [];
  const splitter = new Splitter();
  for await (const batch of table.batches(withoutFields(layout.plan, ["symbol"]), { problems })) {
    clock.localise(batch);
    const columns = { batch, fields: names.map((name) => batch.fields[name]), isLabel };
    for (const run of splitter.runs(batch)) {
      const shelf = shelves.get(shelfName(run, layout));
      for (let row = run.from; shelf && row < run.to; row++) shelf.add(columns, row);
    }
  }
  for (const shelf of shelves.values()) shelf.flush();
  for (const part of parts) {
    const { region } = shelves.get(shelfName(part, layout)) as Shelf;
    part.held = new Held(region, table, part === parts[0] ? problems : []);
  }
}

function toBatch(values: Float64Array, plan: Plan, lastLine: number): Batch {
  const width = widthOf(plan);
  let rows = values.length / width;
  while (rows > 0 && values[(rows - 1) * width] > lastLine) rows--;
  const batch = allocateBatch(plan, rows);
  const { book, lines } = batch;
  const fields = fieldNames(plan).map((name) => batch.fields[name]);
  for (let row = 0, at = 0, slot = 0; row < rows; row++) {
    lines[row] = values[at++];
    for (let i = 0; i < fields.length; i++) fields[i][row] = values[at++];
    while (at < (row + 1) * width) book[slot++] = values[at++];
  }
  return batch;
}

export async function* heldBatches({ rows: region }: Held, part: Part, layout: Layout): AsyncGenerator<Batch> {
  const [firstLine, lastLine] = part.span;
  if (Array.isArray(region)) {
    for (const batch of region)
      yield copyBatch(batch, countBelow(batch.lines, firstLine), countBelow(batch.lines, lastLine + 1));
    return;
  }
  const plan = heldPlan(layout);
  const width = widthOf(plan);
  const step = pieceRows(width / 4);
  for (let from = part.start?.keyRow ?? 0; from < region.rows; from += step) {
    const values = readFrom(region.store, region.start + from * width, Math.min(step, region.rows - from) * width);
    if (values[0] > lastLine) return;
    yield { ...toBatch(values, plan, lastLine), labels: region.labels };
  }
}
