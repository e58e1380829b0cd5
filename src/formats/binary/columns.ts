// Batches from typed columns, for the formats that store them so.

import { InputError } from "../../common/input-error.js";
import type { TimeUnit } from "../dataset.js";
import { quote } from "../errors.js";
import { foldId } from "../markers.js";
import { allocateBatch, type Batch, type Field, Labels, type Plan } from "../table.js";
import { isMissing, parseId, parseNumber } from "../text/cells.js";
import { type Instant, PLACES, parseDate, parseTime, splitSeconds } from "../times.js";

/** Row r is `values[offset + r × stride]`. */
export interface Column {
  values: ArrayLike<unknown>;
  offset: number;
  stride: number;
  /** Of a time, where the file states it. */
  unit?: TimeUnit;
}

const BILLION = 1_000_000_000n;
/** NumPy and pandas write the least 64-bit integer for no time. */
export const NO_TIME = -(2n ** 63n);
/** Rows of a book that are filled at a time, which the processor's cache holds. */
const TILE_ROWS = 128;

/**
 * Splits a 64-bit count of 1 / `perSecond` seconds, given by its halves. Doubles give the quotient to within a few, and
 * the remainder that this leaves is small enough for 32-bit arithmetic to give exactly.
 */
export function splitCount(high: number, low: number, perSecond: number, { seconds, nanos }: Times, row: number): void {
  const near = Math.floor((high * 2 ** 32 + (low >>> 0)) / perSecond);
  const rest = (low - Math.imul(near, perSecond)) | 0;
  const carry = Math.floor(rest / perSecond);
  seconds[row] = near + carry;
  nanos[row] = (rest - carry * perSecond) * (1e9 / perSecond);
}

export interface Times {
  seconds: Float64Array;
  nanos: Float64Array;
}

function splitCounts(values: BigInt64Array, { offset, stride }: Column, unit: TimeUnit, times: Times): void {
  const halves = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  const perSecond = 10 ** (9 - PLACES[unit]);
  for (let row = 0, at = 2 * offset; row < times.seconds.length; row++, at += 2 * stride) {
    splitCount(halves[at + 1], halves[at], perSecond, times, row);
    if (halves[at + 1] >= -(2 ** 30)) continue;
    times.seconds[row] = Number.NaN;
    times.nanos[row] = 0;
  }
}

function toInstant(value: unknown, unit: TimeUnit): Instant | string {
  if (typeof value === "string" || unit.startsWith("hh")) return parseTime(String(value), unit);
  if (typeof value === "bigint") {
    const ns = unit === "ns" ? value : value * BigInt(10 ** PLACES[unit]);
    return value < NO_TIME / 2n ? [Number.NaN, 0] : [Number(ns / BILLION), Number(ns % BILLION)];
  }
  if (typeof value !== "number") return "expected a time";
  const perSecond = 10 ** (9 - PLACES[unit]);
  const rest = value % perSecond;
  return unit === "s"
    ? splitSeconds(value)
    : [Math.round((value - rest) / perSecond), Math.round(rest * 10 ** PLACES[unit])];
}

/** A value as a text file would hold it. */
export function toText(value: unknown, unit?: TimeUnit, zone: string = ""): string {
  if (value === null || value === undefined || typeof value === "object") return "";
  const instant = unit && toInstant(value, unit);
  if (!Array.isArray(instant)) return String(value);
  const date = new Date(instant[0] * 1000);
  return Number.isNaN(date.getTime()) ? "" : date.toISOString().slice(0, 19) + zone;
}

function toNumber(value: unknown, kind: Field["kind"], labels: Labels): number | string {
  if (kind === "label") return labels.indexOf(toText(value));
  if (value === null || value === undefined) return Number.NaN;
  if (kind === "date") return parseDate(String(value));
  if (typeof value === "string") return (kind === "id" ? parseId : parseNumber)(value.trim(), false);
  if (typeof value === "bigint" && kind === "id") return foldId(value);
  return typeof value === "object" ? "expected a number" : Number(value);
}

/** Fills `out`, which has a value of each column a row. */
function copyDoubles(columns: Column[], out: Float64Array): void {
  const width = columns.length;
  for (let first = 0; first * width < out.length; first += TILE_ROWS) {
    const end = Math.min(out.length, (first + TILE_ROWS) * width);
    for (let slot = 0; slot < width; slot++) copyTile(columns[slot], first, out, first * width + slot, end, width);
  }
}

function copyTile(column: Column, row: number, out: Float64Array, at: number, end: number, width: number): void {
  const { values, offset, stride } = column as Column & { values: Float64Array };
  for (let from = offset + row * stride, to = at; to < end; from += stride, to += width) out[to] = values[from];
}

const holdsDoubles = ({ values }: Column): boolean => values instanceof Float64Array;

/** Rows of a table whose first is row `firstLine` of its file. */
export function fromColumns(
  { file, names }: { file: string; names: string[] },
  plan: Plan,
  rows: number,
  firstLine: number,
  columnAt: (index: number, exact: boolean) => Column,
): Batch {
  const batch = allocateBatch(plan, rows);
  const labels = new Labels();
  const refuse = (column: number, row: number, value: unknown, cause: string): InputError =>
    new InputError(
      `${file}, row ${firstLine + row}: found ${quote(String(value))} in column ${quote(names[column])}: ${cause}.`,
    );
  const fill = ({ column, kind }: Field, out: Float64Array, at: number, width: number): void => {
    const source = columnAt(column, kind === "id");
    if (holdsDoubles(source) && kind === "number") {
      copyTile(source, 0, out, at, out.length, width);
      return;
    }
    const { values, offset, stride, unit } = source;
    let [previous, number]: [unknown, number | string] = [Number.NaN, 0];
    for (let row = 0; row < rows; row++) {
      const value = values[offset + row * stride];
      if (value !== previous) {
        if (typeof value === "number" && kind === "number") number = value;
        else number = toNumber(unit && kind === "date" ? toText(value, unit).slice(0, 10) : value, kind, labels);
        previous = value;
      }
      if (typeof number === "string") throw refuse(column, row, value, number);
      out[at + row * width] = number;
    }
  };
  const book = plan.book.map((column) => columnAt(column, false));
  if (book.every(holdsDoubles)) copyDoubles(book, batch.book);
  else
    for (const [slot, column] of plan.book.entries()) fill({ column, kind: "number" }, batch.book, slot, book.length);
  for (const [name, field] of Object.entries(plan.fields)) fill(field, batch.fields[name], 0, 1);
  if (plan.time) {
    const source = columnAt(plan.time.column, true);
    const { values, offset, stride, unit = plan.time.unit } = source;
    const { seconds, nanos } = batch.fields;
    const counted = values instanceof BigInt64Array && !unit.startsWith("hh");
    if (counted) splitCounts(values, source, unit, { seconds, nanos });
    for (let row = 0; !counted && row < rows; row++) {
      const value = values[offset + row * stride];
      const blank = value === null || value === undefined || (typeof value === "string" && isMissing(value));
      const instant = blank ? [Number.NaN, 0] : toInstant(value, unit);
      if (typeof instant === "string") throw refuse(plan.time.column, row, value, instant);
      seconds[row] = instant[0];
      nanos[row] = instant[1];
    }
  }
  for (let row = 0; row < rows; row++) batch.lines[row] = firstLine + row;
  return { ...batch, labels: labels.texts };
}
