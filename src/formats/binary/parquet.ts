import type { FileMetaData, RowGroup, SchemaElement, SchemaTree } from "hyparquet";
import { parquetMetadataAsync, parquetSchema } from "hyparquet/src/metadata.js";
import { InputError } from "../../common/input-error.js";
import { hold, nameOf, readRange, sizeOf } from "../bytes.js";
import type { FileRef, TimeUnit } from "../dataset.js";
import { damaged, NotData } from "../errors.js";
import { MAX_COLUMNS, pieceRows } from "../limits.js";
import { ALL_LINES, type Batch, type Plan, type Table } from "../table.js";
import { checkUnpackedSize } from "../unpack.js";
import { type Column, fromColumns, toText } from "./columns.js";
import { ColumnReader, type Values } from "./parquet-column.js";

const SAMPLE_ROWS = 3;
/** One page of each column is in memory at a time. pandas writes pages of 20,000 rows. */
const MAX_PAGE_VALUES = 2 ** 28;
const UNITS = { MILLIS: "ms", MICROS: "us", NANOS: "ns" } as const;

interface Field {
  /** A timestamp is declared a plain integer, which the library leaves as it is. */
  element: SchemaElement;
  schemaPath: SchemaTree[];
  unit?: TimeUnit;
  /** "Z" for a timestamp in UTC. */
  zone: string;
}

function unitOf({ type, logical_type: logical, converted_type: converted }: SchemaElement): TimeUnit | undefined {
  if (type === "INT96") return "ns";
  if (logical?.type === "TIMESTAMP") return UNITS[logical.unit];
  return converted === "TIMESTAMP_MILLIS" ? "ms" : converted === "TIMESTAMP_MICROS" ? "us" : undefined;
}

function fieldsOf(metadata: FileMetaData): Field[] {
  const root = parquetSchema(metadata);
  const flat = root.children.filter(({ children, element }) => !children[0] && element.repetition_type !== "REPEATED");
  return flat.map((leaf) => {
    const { name, type, logical_type: logical } = leaf.element;
    const unit = unitOf(leaf.element);
    const zone = logical?.type === "TIMESTAMP" && logical.isAdjustedToUTC ? "Z" : "";
    return { element: unit ? { name, type } : leaf.element, schemaPath: [root, leaf], unit, zone };
  });
}

/** By column of the plan, room for `rows` values of the kind that is quickest to convert. */
function roomsFor({ book, fields: planned, time }: Plan, fields: Field[], rows: number): Map<number, Values> {
  const rooms = new Map<number, Values>();
  const want = (index: number, typed?: typeof Float64Array | typeof BigInt64Array): void => {
    rooms.set(index, typed && !rooms.has(index) ? new typed(rows) : []);
  };
  for (const { column, kind } of [...book.map((column) => ({ column, kind: "number" })), ...Object.values(planned)]) {
    const { type = "", converted_type: converted } = fields[column].element;
    const numeric = /^(INT32|INT64|FLOAT|DOUBLE)$/.test(type) && converted !== "DATE";
    want(column, numeric && kind === "number" ? Float64Array : undefined);
  }
  if (!time) return rooms;
  const { element, unit = time.unit } = fields[time.column];
  const counted = element.type === "INT64" && (element.converted_type ?? "INT_64") === "INT_64";
  want(time.column, counted && !unit.startsWith("hh") ? BigInt64Array : undefined);
  return rooms;
}

class ParquetFile {
  readonly file: string;
  readonly fields: Field[];
  readonly names: string[];
  readonly groups: RowGroup[];

  constructor(
    readonly source: FileRef,
    metadata: FileMetaData,
  ) {
    this.file = nameOf(source);
    this.fields = fieldsOf(metadata);
    this.names = this.fields.map(({ element }) => String(element.name));
    this.groups = metadata.row_groups.filter(({ num_rows: rows }) => rows > 0);
    if (this.names.length === 0) throw new NotData(`${this.file} has no column of single values. Lists are not read.`);
    if (this.names.length > MAX_COLUMNS)
      throw new InputError(`${this.file} has ${this.names.length} columns, above the limit of ${MAX_COLUMNS}.`);
    const unpacked = this.groups.reduce((size, group) => size + Number(group.total_byte_size), 0);
    checkUnpackedSize(this.file, sizeOf(source), unpacked);
  }

  sample(): string[][] {
    const rows = Math.min(SAMPLE_ROWS, Number(this.groups[0].num_rows));
    const columns = this.fields.map(({ unit, zone }, index) => {
      const values: unknown[] = [];
      this.#reader(this.groups[0], index, values, 1).read(rows);
      return values.map((value) => toText(value, unit, zone));
    });
    return Array.from({ length: rows }, (_, row) => columns.map((cells) => cells[row]));
  }

  *batches(plan: Plan, first: number, last: number): Generator<Batch> {
    const step = pieceRows(plan.book.length / 4);
    // Batches are copies, so one room a column serves them all.
    const rooms = roomsFor(plan, this.fields, step);
    const columnAt = (index: number): Column => ({
      values: rooms.get(index) ?? [],
      offset: 0,
      stride: 1,
      unit: this.fields[index].unit,
    });
    let end = 0;
    for (const group of this.groups) {
      const start = end;
      end += Number(group.num_rows);
      if (end < first || start >= last) continue;
      const readers = [...rooms].map(([index, room]) => this.#reader(group, index, room, rooms.size));
      for (let from = start; from < Math.min(end, last); from += step) {
        const rows = Math.min(step, end - from);
        for (const reader of readers) reader.read(rows);
        if (from + rows >= first) yield fromColumns(this, plan, rows, from + 1, columnAt);
      }
    }
  }

  #reader(group: RowGroup, index: number, out: Values, columnsRead: number): ColumnReader {
    const { element, schemaPath } = this.fields[index];
    const chunk = group.columns.find(({ meta_data: chunk }) => chunk?.path_in_schema[0] === element.name)?.meta_data;
    if (!chunk) throw new Error(`column ${element.name} is missing`);
    return new ColumnReader(this.source, chunk, schemaPath, element, out, (values) => {
      if (values * columnsRead <= MAX_PAGE_VALUES) return;
      throw new InputError(
        `${this.file} has pages above the limit of ${MAX_PAGE_VALUES} values. Save it with a smaller row_group_size.`,
      );
    });
  }
}

async function parquetTable(source: FileRef): Promise<Table | undefined> {
  const byteLength = sizeOf(source);
  const slice = (start: number, end = byteLength): ArrayBuffer =>
    readRange(source, start, end - start).buffer as ArrayBuffer;
  const parquet = new ParquetFile(source, await parquetMetadataAsync({ byteLength, slice }));
  const { file, names, groups } = parquet;
  if (groups.length === 0) return undefined;
  return {
    file,
    container: "Parquet",
    names,
    sample: parquet.sample(),
    async *batches(plan, _, [first, last] = ALL_LINES) {
      try {
        yield* parquet.batches(plan, first, last);
      } catch (error) {
        throw damaged(file, "Parquet", error);
      }
    },
    count: async () => groups.reduce((rows, group) => rows + Number(group.num_rows), 0),
  };
}

/** A file is opened for each pass over it, and its sample takes a page of every column. */
const opened = new WeakMap<FileRef, Table | undefined>();

export async function open(chunks: AsyncIterable<Buffer>, file: FileRef, packed: boolean): Promise<Table | undefined> {
  try {
    if (packed) return await parquetTable(await hold(file, chunks));
    if (!opened.has(file)) opened.set(file, await parquetTable(file));
    const table = opened.get(file);
    return table && { ...table };
  } catch (error) {
    throw damaged(nameOf(file), "Parquet", error);
  }
}
