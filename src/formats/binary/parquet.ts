import {
  type AsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SubColumnData,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { InputError } from "../../common/input-error.js";
import { hold, nameOf, readRange, sizeOf } from "../bytes.js";
import type { FileRef, TimeUnit } from "../dataset.js";
import { damaged } from "../errors.js";
import { MAX_COLUMNS, pieceRows } from "../limits.js";
import { ALL_LINES, type Table } from "../table.js";
import { dateText } from "../times.js";
import { checkUnpackedSize } from "../unpack.js";
import { type Column, fromColumns, toText } from "./columns.js";

const SAMPLE_ROWS = 3;
/** A row group is decoded whole. pandas writes groups of a million rows. */
const MAX_GROUP_VALUES = 2 ** 28;

/** Timestamps as nanoseconds, which a Date would cut to milliseconds. */
const parsers = {
  timestampFromMilliseconds: (time: bigint): bigint => time * 1_000_000n,
  timestampFromMicroseconds: (time: bigint): bigint => time * 1000n,
  timestampFromNanoseconds: (time: bigint): bigint => time,
  dateFromDays: dateText,
};

interface Field {
  name: string;
  unit?: TimeUnit;
  /** "Z" for a timestamp in UTC. */
  zone: string;
  numeric: boolean;
}

function fieldsOf(metadata: FileMetaData): Field[] {
  const flat = parquetSchema(metadata).children.filter(({ children }) => children.length === 0);
  return flat.map(({ element: { name, type, logical_type: logical, converted_type: converted } }) => {
    const stamp = logical?.type === "TIMESTAMP" ? logical : undefined;
    const isStamp = stamp !== undefined || type === "INT96" || converted?.startsWith("TIMESTAMP");
    const numeric = /^(INT32|INT64|FLOAT|DOUBLE)$/.test(type ?? "") && converted !== "DATE";
    return { name, unit: isStamp ? "ns" : undefined, zone: stamp?.isAdjustedToUTC ? "Z" : "", numeric };
  });
}

function asyncBuffer(file: FileRef): AsyncBuffer {
  const byteLength = sizeOf(file);
  return { byteLength, slice: (start, end = byteLength) => readRange(file, start, end - start).buffer as ArrayBuffer };
}

function rowGroups({ row_groups: groups }: FileMetaData): { rowStart: number; rowEnd: number }[] {
  let rowEnd = 0;
  return groups.flatMap(({ num_rows: rows }) => {
    const rowStart = rowEnd;
    rowEnd += Number(rows);
    return rows > 0 ? { rowStart, rowEnd } : [];
  });
}

/**
 * Declares 64-bit integers to be decimals without places. The library then converts each entry of a dictionary to a
 * number once, where it would make a BigInt for every row.
 */
function withoutBigInts(metadata: FileMetaData): FileMetaData {
  const schema = metadata.schema.map((element) =>
    element.type === "INT64" && !element.logical_type && (element.converted_type ?? "INT_64") === "INT_64"
      ? { ...element, converted_type: "DECIMAL" as const, scale: 0 }
      : element,
  );
  return { ...metadata, schema };
}

function copyNumbers(page: ArrayLike<unknown>, out: Float64Array, at: number): void {
  for (let i = 0; i < page.length; i++) {
    const value = page[i];
    out[at + i] = typeof value === "number" ? value : Number(value ?? Number.NaN);
  }
}

function copyValues(page: ArrayLike<unknown>, out: unknown[], at: number): void {
  for (let i = 0; i < page.length && at + i < out.length; i++) out[at + i] = page[i];
}

async function parquetTable(source: FileRef, file: string): Promise<Table | undefined> {
  const buffer = asyncBuffer(source);
  const metadata = await parquetMetadataAsync(buffer, { parsers });
  const fields = fieldsOf(metadata);
  const names = fields.map(({ name }) => name);
  if (names.length > MAX_COLUMNS)
    throw new InputError(`${file} has ${names.length} columns, above the limit of ${MAX_COLUMNS}.`);
  checkUnpackedSize(
    file,
    buffer.byteLength,
    metadata.row_groups.reduce((size, group) => size + Number(group.total_byte_size), 0),
  );
  const groups = rowGroups(metadata);
  if (groups.length === 0) return undefined;
  const numericMetadata = withoutBigInts(metadata);
  /** Into `doubles`, where it is given. */
  const read = async (
    index: number,
    rowStart: number,
    rowEnd: number,
    doubles?: Float64Array,
  ): Promise<ArrayLike<unknown>> => {
    const values = doubles ?? new Array<unknown>(rowEnd - rowStart);
    let reached = 0;
    const onPage = ({ columnData, rowStart: from, rowEnd: to }: SubColumnData): void => {
      if (values instanceof Float64Array) copyNumbers(columnData, values, from - rowStart);
      else copyValues(columnData, values, from - rowStart);
      reached = to;
      // The library keeps every page until the column ends, and the collector would move each boxed number in them.
      if (Array.isArray(columnData)) columnData.length = 0;
    };
    try {
      await parquetRead({
        file: buffer,
        metadata: doubles ? numericMetadata : metadata,
        compressors,
        parsers,
        columns: [names[index]],
        rowStart,
        rowEnd,
        onPage,
      });
      if (!(reached >= rowEnd)) throw new Error(`column ${names[index]} lacks rows`);
    } catch (error) {
      throw damaged(file, "Parquet", error);
    }
    return values;
  };
  const sample: string[][] = Array.from({ length: Math.min(SAMPLE_ROWS, groups[0].rowEnd) }, () => []);
  for (const [index, { unit, zone }] of fields.entries()) {
    const values = await read(index, 0, sample.length);
    for (const [row, cells] of sample.entries()) cells.push(toText(values[row], unit, zone));
  }
  return {
    file,
    container: "Parquet",
    names,
    sample,
    async *batches(plan, _, [first, last] = ALL_LINES) {
      const wanted = [
        ...plan.book,
        ...[...Object.values(plan.fields), plan.time ?? []].flat().map(({ column }) => column),
      ];
      const plain = Object.values(plan.fields).filter(({ kind }) => kind === "number");
      const numbers = new Set([...plan.book, ...plain.map(({ column }) => column)]);
      // Batches are copies, so the columns of one group serve the next.
      const rooms: Float64Array[] = [];
      for (const { rowStart, rowEnd } of groups.filter((group) => group.rowEnd >= first && group.rowStart < last)) {
        if ((rowEnd - rowStart) * wanted.length > MAX_GROUP_VALUES) {
          throw new InputError(
            `${file} has a row group above the limit of ${MAX_GROUP_VALUES} values. Save it with a smaller row_group_size.`,
          );
        }
        const columns = new Map<number, ArrayLike<unknown>>();
        for (const index of wanted) {
          if (fields[index].numeric && numbers.has(index) && !(rooms[index]?.length >= rowEnd - rowStart))
            rooms[index] = new Float64Array(rowEnd - rowStart);
          columns.set(index, await read(index, rowStart, rowEnd, rooms[index]));
        }
        const step = pieceRows(plan.book.length / 4);
        for (let from = rowStart; from < rowEnd; from += step) {
          const columnAt = (index: number): Column => ({
            values: columns.get(index) ?? [],
            offset: from - rowStart,
            stride: 1,
            unit: fields[index].unit,
          });
          yield fromColumns({ file, names }, plan, Math.min(step, rowEnd - from), from + 1, columnAt);
        }
      }
    },
    count: async () => groups[groups.length - 1].rowEnd,
  };
}

export async function open(chunks: AsyncIterable<Buffer>, file: FileRef, packed: boolean): Promise<Table | undefined> {
  try {
    return await parquetTable(packed ? await hold(file, chunks) : file, nameOf(file));
  } catch (error) {
    throw damaged(nameOf(file), "Parquet", error);
  }
}
