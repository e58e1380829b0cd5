// One sequence of NumPy arrays as a table with named columns.
import { pieceRows } from "../limits.js";
import { type ProblemKind, report } from "../problems.js";
import { ALL_LINES, type Table } from "../table.js";
import { type Column, fromColumns, toText } from "./columns.js";
import { type Npy, readValues, toDoubles } from "./npy.js";

const SAMPLE_ROWS = 3;

/** Rows of `width` values, from row `first` of an array on. */
export interface Strip {
  array: Npy;
  width: number;
  first: number;
}

export interface ArrayColumn {
  name: string;
  strip: number;
  offset: number;
  /** For seconds whose nanoseconds stand in the next column. */
  withNanos?: boolean;
}

export interface ArrayColumns {
  file: string;
  container: string;
  rows: number;
  /** The number of the first row, counted through the sequences of the file from 1. */
  firstLine: number;
  strips: Strip[];
  columns: ArrayColumn[];
  /** A row that was left out to line messages up with books. */
  leftOut?: ProblemKind;
}

function columnsAt(
  { strips, columns }: ArrayColumns,
  from: number,
  rows: number,
): (index: number, exact: boolean) => Column {
  const values: ReturnType<typeof readValues>[] = [];
  const doubles: Float64Array[] = [];
  return (index, exact) => {
    const { strip, offset, withNanos } = columns[index];
    const { array, width, first } = strips[strip];
    values[strip] ??= readValues(array, (first + from) * width, rows * width);
    if (exact && !withNanos) return { values: values[strip], offset, stride: width, unit: array.unit };
    doubles[strip] ??= toDoubles(values[strip]);
    const all = doubles[strip];
    if (!withNanos) return { values: all, offset, stride: width };
    const timeNs = new Float64Array(rows).map((_, row) => {
      const [seconds, nanos] = [all[row * width + offset], all[row * width + offset + 1]];
      return seconds < 0 || nanos < 0 ? Number.NaN : seconds * 1e9 + nanos;
    });
    return { values: timeNs, offset: 0, stride: 1, unit: "ns" };
  };
}

export function arrayTable(arrays: ArrayColumns): Table | undefined {
  const { file, container, rows, firstLine, columns, leftOut } = arrays;
  if (rows === 0) return undefined;
  const names = columns.map(({ name }) => name);
  const sampled = Math.min(rows, SAMPLE_ROWS);
  const columnAt = columnsAt(arrays, 0, sampled);
  const opening = names.map((_, index) => columnAt(index, true));
  const cells = (_: unknown, row: number): string[] =>
    opening.map(({ values, offset, stride, unit }) => toText(values[offset + row * stride], unit));
  return {
    file,
    container,
    names,
    sample: Array.from({ length: sampled }, cells),
    async *batches(plan, reading, [first, last] = ALL_LINES) {
      if (leftOut) report(reading, leftOut, file, leftOut === "starting-state" ? firstLine : firstLine + rows);
      const step = pieceRows(names.length / 4);
      for (let from = Math.max(0, first - firstLine); from < rows && firstLine + from <= last; from += step) {
        const count = Math.min(step, rows - from);
        yield fromColumns({ file, names }, plan, count, firstLine + from, columnsAt(arrays, from, count));
      }
    },
    count: async () => rows,
  };
}
