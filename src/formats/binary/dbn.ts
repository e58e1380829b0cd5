// Databento Binary Encoding, versions 1 to 3, as a table with the columns of Databento's CSV: github.com/databento/dbn.
import { InputError } from "../../common/input-error.js";
import { NS_PER_SECOND } from "../../market/sequence.js";
import { nameOf } from "../bytes.js";
import type { FileRef } from "../dataset.js";
import { damaged } from "../errors.js";
import { foldId } from "../markers.js";
import { ALL_LINES, allocateBatch, type Batch, Labels, type Plan, type Table } from "../table.js";
import { splitCount, type Times } from "./columns.js";
import { MAX_METADATA_BYTES, PREFIX_BYTES, readSymbols } from "./dbn-metadata.js";

type Kind = "u8" | "char" | "u16" | "u32" | "i64" | "id" | "time";
type Column = [name: string, offset: number, kind: Kind];

interface Schema {
  /** The least size of a record, in bytes. Others may follow it. */
  size: number;
  columns: Column[];
}

const HEADER_BYTES = 16;
const HEADER: Column[] = [
  ["ts_event", 8, "time"],
  ["publisher_id", 2, "u16"],
  ["instrument_id", 4, "u32"],
];

function booksSchema(levels: number): Schema {
  const level = (_: unknown, index: number): Column[] => {
    const [at, number] = [48 + 32 * index, String(index).padStart(2, "0")];
    return [
      [`bid_px_${number}`, at, "i64"],
      [`ask_px_${number}`, at + 8, "i64"],
      [`bid_sz_${number}`, at + 16, "u32"],
      [`ask_sz_${number}`, at + 20, "u32"],
    ];
  };
  return { size: 48 + 32 * levels, columns: [...HEADER, ...Array.from({ length: levels }, level).flat()] };
}

const ORDER_COLUMNS: Column[] = [
  ["order_id", 16, "id"],
  ["price", 24, "i64"],
  ["size", 32, "u32"],
  ["flags", 36, "u8"],
  ["action", 38, "char"],
  ["side", 39, "char"],
];

/** By record type. */
const SCHEMAS = new Map<number, Schema>([
  [160, { size: 56, columns: [...HEADER, ...ORDER_COLUMNS] }],
  [10, booksSchema(10)],
  [1, booksSchema(1)],
]);
/** The record type of each schema number in the metadata. */
const RECORD_TYPES = [160, 1, 10];
const MIXED_SCHEMA = 0xffff;

/** Records of the type in use: where each starts, and the number of the first, from 1. */
interface Records {
  view: DataView;
  starts: number[];
  first: number;
}

function valueAt(view: DataView, at: number, kind: Kind): number {
  if (kind === "i64") return view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
  if (kind === "u32") return view.getUint32(at, true);
  if (kind === "u16") return view.getUint16(at, true);
  if (kind === "u8" || kind === "char") return view.getUint8(at);
  const high = view.getUint32(at + 4, true);
  return high < 2 ** 21 ? high * 2 ** 32 + view.getUint32(at, true) : foldId(view.getBigUint64(at, true));
}

function textOf(value: number, kind: Kind): string {
  return kind === "char" ? String.fromCharCode(value) : String(value);
}

/** 2^64 − 1 is no time. */
function readTimes({ view, starts }: Records, offset: number, times: Times): void {
  for (let row = 0; row < starts.length; row++) {
    const high = view.getUint32(starts[row] + offset + 4, true);
    splitCount(high, view.getInt32(starts[row] + offset, true), NS_PER_SECOND, times, row);
    if (high === 0 || high === 0xffffffff) times.seconds[row] = Number.NaN;
  }
}

function readColumn(
  { view, starts }: Records,
  [, offset, kind]: Column,
  out: Float64Array,
  at: number,
  width: number,
): void {
  for (let row = 0; row < starts.length; row++) out[at + row * width] = valueAt(view, starts[row] + offset, kind);
}

function toLabels(column: Float64Array, kind: Kind, labels: Labels): void {
  const known = new Map<number, number>();
  let [previous, label] = [-1, 0];
  for (let row = 0; row < column.length; row++) {
    if (column[row] !== previous) {
      previous = column[row];
      label = known.get(previous) ?? labels.indexOf(textOf(previous, kind));
      known.set(previous, label);
    }
    column[row] = label;
  }
}

function toBatch(records: Records, { columns }: Schema, plan: Plan): Batch {
  const batch = allocateBatch(plan, records.starts.length);
  const labels = new Labels();
  for (const [slot, column] of plan.book.entries())
    readColumn(records, columns[column], batch.book, slot, plan.book.length);
  for (const [name, { column, kind }] of Object.entries(plan.fields)) {
    readColumn(records, columns[column], batch.fields[name], 0, 1);
    if (kind === "label") toLabels(batch.fields[name], columns[column][2], labels);
  }
  if (plan.time) readTimes(records, columns[0][1], { seconds: batch.fields.seconds, nanos: batch.fields.nanos });
  for (let row = 0; row < batch.rows; row++) batch.lines[row] = records.first + row;
  return { ...batch, labels: labels.texts };
}

/** Walks the records by their length bytes. Those of other types, such as symbol mappings, are passed over. */
class RecordCutter {
  rest: Buffer = Buffer.alloc(0);
  count = 0;

  constructor(
    readonly file: string,
    public type: number | undefined,
  ) {}

  cut(chunk: Buffer): Records {
    const bytes = this.rest.length > 0 ? Buffer.concat([this.rest, chunk]) : chunk;
    const starts: number[] = [];
    let size = SCHEMAS.get(this.type ?? -1)?.size;
    let at = 0;
    for (; at + HEADER_BYTES <= bytes.length && at + 4 * bytes[at] <= bytes.length; at += 4 * bytes[at]) {
      if (size === undefined && SCHEMAS.has(bytes[at + 1])) {
        this.type = bytes[at + 1];
        size = SCHEMAS.get(this.type)?.size;
      }
      const expected = bytes[at + 1] === this.type && size ? size : HEADER_BYTES;
      if (4 * bytes[at] < expected) {
        throw new InputError(
          `${this.file}, record ${this.count + starts.length + 1}: its length is ${4 * bytes[at]} bytes, expected ${expected} or more. The file is damaged.`,
        );
      }
      if (bytes[at + 1] === this.type) starts.push(at);
    }
    this.rest = Buffer.from(bytes.subarray(at));
    this.count += starts.length;
    return {
      view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
      starts,
      first: this.count - starts.length + 1,
    };
  }

  async *records(head: Buffer, chunks: AsyncIterable<Buffer>): AsyncGenerator<Records> {
    yield this.cut(head);
    for await (const chunk of chunks) yield this.cut(chunk);
    if (this.rest.length > 0) throw damaged(this.file, "DBN", `it ends inside record ${this.count + 1}`);
  }
}

/** The metadata, and what follows it in the blocks read so far. */
async function readMetadata(chunks: AsyncGenerator<Buffer>, file: string): Promise<[Buffer, Buffer]> {
  let bytes: Buffer = Buffer.alloc(0);
  let end = PREFIX_BYTES;
  while (bytes.length < end) {
    // The next block may overwrite this one.
    bytes = Buffer.from(bytes);
    const { value, done } = await chunks.next();
    if (done) throw damaged(file, "DBN", "it ends inside its metadata");
    bytes = bytes.length > 0 ? Buffer.concat([bytes, value]) : value;
    if (bytes.length >= PREFIX_BYTES) end = PREFIX_BYTES + bytes.readUInt32LE(4);
    if (bytes[3] < 1 || bytes[3] > 3)
      throw new InputError(`${file} is DBN version ${bytes[3]}, expected 1 to 3. Export it as CSV.`);
    if (end > MAX_METADATA_BYTES) throw damaged(file, "DBN", `${end} bytes of metadata, above the limit`);
  }
  return [bytes.subarray(0, end), bytes.subarray(end)];
}

export async function open(chunks: AsyncGenerator<Buffer>, source: FileRef): Promise<Table | undefined> {
  const file = nameOf(source);
  const [metadata, head] = await readMetadata(chunks, file);
  const symbols = readSymbols(metadata, file);
  const number = metadata.readUInt16LE(24);
  if (number !== MIXED_SCHEMA && number >= RECORD_TYPES.length) {
    throw new InputError(
      `${file} holds Databento's schema ${number}, which has no books. Expected MBO, MBP-1 or MBP-10.`,
    );
  }
  const cutter = new RecordCutter(file, RECORD_TYPES[number]);
  const stream = cutter.records(head, chunks);
  let opening: Records | undefined;
  do opening = (await stream.next()).value;
  while (opening?.starts.length === 0);
  const schema = SCHEMAS.get(cutter.type ?? -1);
  if (!opening || !schema) return undefined;
  const { view, starts } = opening;
  // Any date serves as the sample of the times: they are nanoseconds since 1970, even if the first is undefined.
  const cell = ([, offset, kind]: Column): string =>
    kind === "time" ? String(1e18) : textOf(valueAt(view, starts[0] + offset, kind), kind);
  return {
    file,
    container: "DBN",
    names: schema.columns.map(([name]) => name),
    sample: [schema.columns.map(cell)],
    symbols,
    async *batches(plan, _, [first, last] = ALL_LINES) {
      for (
        let records: Records | undefined = opening;
        records && records.first <= last;
        records = (await stream.next()).value
      ) {
        if (records.first + records.starts.length > first) yield toBatch(records, schema, plan);
      }
    },
    async count() {
      while (!(await stream.next()).done);
      return cutter.count;
    },
  };
}
