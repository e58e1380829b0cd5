// What the shapes of NumPy arrays mean.
import { InputError } from "../../common/input-error.js";
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH } from "../../market/sequence.js";
import { nameOf } from "../bytes.js";
import { NotData } from "../errors.js";
import { bookNames } from "../layouts/book-columns.js";
import { MAX_COLUMNS } from "../limits.js";
import type { ArrayColumn } from "./arrays.js";
import { type Npy, product, readValues, toDoubles } from "./npy.js";

/** An array seen as [sequences, rows, width], with names for the columns in use. */
export interface View {
  array: Npy;
  sequences: number;
  rows: number;
  width: number;
  columns: Omit<ArrayColumn, "strip">[];
  /** Where the shape tells the producer. */
  producer?: "DiffLOB" | "LOBS5";
}

const LOBS5_MESSAGE_WIDTH = 14;
const SAMPLE_ROWS = 100;

function shapeError(array: Npy, expected: string, Kind = InputError): InputError {
  return new Kind(`${nameOf(array.file)} has the shape [${array.shape.join(", ")}], expected ${expected}.`);
}

/** The last `rowAxes` axes make one row. */
function view(array: Npy, rowAxes: number, columns: View["columns"], producer?: View["producer"]): View {
  const { shape } = array;
  const at = shape.length - rowAxes;
  return {
    array,
    sequences: product(shape.slice(0, at - 1)),
    rows: shape[at - 1],
    width: product(shape.slice(at)),
    columns,
    producer,
  };
}

function opening(array: Npy, count: number): Float64Array {
  return toDoubles(readValues(array, 0, Math.min(count, product(array.shape))));
}

/** [rows, levels, 4] looks like sequences of one-level books, but along its middle axis asks rise and bids fall. */
function runsOverLevels(array: Npy): boolean {
  const levels = array.shape.at(-2) ?? 0;
  if (array.shape.length < 3 || levels < 2 || levels * LEVEL_WIDTH > MAX_COLUMNS) return false;
  const values = opening(array, SAMPLE_ROWS * levels * LEVEL_WIDTH);
  let votes = 0;
  for (let at = 0; at < values.length; at += levels * LEVEL_WIDTH) {
    const next = at + LEVEL_WIDTH;
    votes +=
      values[next + ASK_PRICE] > values[at + ASK_PRICE] && values[next + BID_PRICE] < values[at + BID_PRICE] ? 1 : -1;
  }
  return votes > 0;
}

/** A column before the books holds times, or in LOBS5's arrays the change of the mid price, which is mostly 0 or less. */
function leadsWithTimes(array: Npy, width: number): boolean {
  const first = opening(array, SAMPLE_ROWS * width).filter((_, at) => at % width === 0);
  return 2 * first.filter((value) => value > 0).length > first.length;
}

export function booksView(array: Npy): View {
  const { shape } = array;
  const width = shape.at(-1) ?? 0;
  const named = (levels: number, offsetOf: (slot: number) => number): View["columns"] =>
    bookNames(levels).map((name, slot) => ({ name, offset: offsetOf(slot) }));
  const depth = (shape.at(-2) ?? 0) / 2;
  if (shape.length >= 3 && width === 2 && Number.isInteger(depth) && depth > 0 && depth * LEVEL_WIDTH <= MAX_COLUMNS) {
    // DiffLOB: the deepest ask down to the best, then the best bid to the deepest; price and size last.
    const rung = (slot: number): number =>
      slot % LEVEL_WIDTH < BID_PRICE ? depth - 1 - (slot >> 2) : depth + (slot >> 2);
    return view(
      array,
      2,
      named(depth, (slot) => 2 * rung(slot) + (slot % 2)),
      "DiffLOB",
    );
  }
  if (width === LEVEL_WIDTH && runsOverLevels(array))
    return view(
      array,
      2,
      named(2 * depth, (slot) => slot),
    );
  const lead = width % LEVEL_WIDTH;
  if (shape.length < 2 || width < LEVEL_WIDTH || width > MAX_COLUMNS || lead === 2) {
    throw shapeError(
      array,
      "[rows, 4 × levels], [sequences, rows, 4 × levels] or DiffLOB's [..., rows, 2 × levels, 2]",
      NotData,
    );
  }
  const columns = named((width - lead) / LEVEL_WIDTH, (slot) => lead + slot);
  if (lead === 3) return view(array, 1, [...columns, { name: "time", offset: 1, withNanos: true }], "LOBS5");
  if (lead === 1 && leadsWithTimes(array, width)) return view(array, 1, [...columns, { name: "time", offset: 0 }]);
  return view(array, 1, columns, lead === 1 ? "LOBS5" : undefined);
}

/** ABIDES's `asks` and `bids`: [rows, levels, 2]. */
export function sideView(array: Npy, side: "ask" | "bid"): View {
  const levels = array.shape.at(-2) ?? 0;
  if (array.shape.length < 3 || array.shape.at(-1) !== 2 || levels * LEVEL_WIDTH > MAX_COLUMNS)
    throw shapeError(array, "[rows, levels, 2]");
  const names = bookNames(levels).filter((name) => name.startsWith(side));
  return view(
    array,
    2,
    names.map((name, offset) => ({ name, offset })),
  );
}

export function isMessageShape({ shape }: Npy): boolean {
  return shape.length >= 2 && [6, LOBS5_MESSAGE_WIDTH].includes(shape.at(-1) ?? 0);
}

export function messagesView(array: Npy): View {
  if (!isMessageShape(array)) throw shapeError(array, "[rows, 6] as in LOBSTER, or [rows, 14] as in LOBS5");
  const names = ["time", "type", "order_id", "size", "price", "direction"];
  if (array.shape.at(-1) !== LOBS5_MESSAGE_WIDTH)
    return view(
      array,
      1,
      names.map((name, offset) => ({ name, offset })),
    );
  const offsets = [8, 1, 0, 5, 3, 2];
  return view(
    array,
    1,
    names.map((name, index) => ({ name, offset: offsets[index], withNanos: name === "time" })),
    "LOBS5",
  );
}

export function timesView(array: Npy): View {
  if (array.shape.length === 0) throw shapeError(array, "[rows] or [sequences, rows]");
  return view(array, array.shape.length > 1 && array.shape.at(-1) === 1 ? 1 : 0, [{ name: "time", offset: 0 }]);
}
