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

function toInstant(value: unknown, unit: TimeUnit): Instant | string {
  if (typeof value === "string" || unit.startsWith("hh")) return parseTime(String(value), unit);
  if (typeof value === "bigint") {
    const ns = unit === "ns" ? value : value * BigInt(10 ** PLACES[unit]);
    // NumPy and pandas write the least 64-bit integer for no time.
    return value < -(2n ** 62n) ? [Number.NaN, 0] : [Number(ns / BILLION), Number(ns % BILLION)];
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

function copyDoubles(
  values: Float64Array,
  offset: number,
  stride: number,
  out: Float64Array,
  at: number,
  width: number,
): void {
  for (let from = offset, to = at; to < out.length; from += stride, to += width) out[to] = values[from];
}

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
    const { values, offset, stride, unit } = columnAt(column, kind === "id");
    if (values instanceof Float64Array && kind === "number") {
      copyDoubles(values, offset, stride, out, at, width);
      return;
    }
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
  for (const [slot, column] of plan.book.entries())
    fill({ column, kind: "number" }, batch.book, slot, plan.book.length);
  for (const [name, field] of Object.entries(plan.fields)) fill(field, batch.fields[name], 0, 1);
  if (plan.time) {
    const { values, offset, stride, unit = plan.time.unit } = columnAt(plan.time.column, true);
    const { seconds, nanos } = batch.fields;
    for (let row = 0; row < rows; row++) {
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
