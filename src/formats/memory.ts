import { InputError } from "../common/input-error.js";
import { LEVEL_WIDTH, NS_PER_SECOND, type Sequence } from "../market/sequence.js";
import { shared } from "../stats/arrays.js";
import type { BookArrays, Matrix, MessageArrays, Numbers, Reader, ReadOptions, Source } from "./dataset.js";
import { MESSAGE_ROLES } from "./layouts/roles.js";
import { pieceRows } from "./limits.js";
import { clearEmptyLevels, foldId, NOT_AVAILABLE } from "./markers.js";
import { type MessageColumns, toMessages } from "./messages.js";
import { copyRows } from "./pieces.js";
import { guessUnit, PLACES, SECONDS_PER_DAY } from "./times.js";

/** A sequence whose messages, if it came as the user's arrays, are still raw columns. */
interface MemoryContent {
  reader: "memory";
  sequence: Sequence;
  columns?: MessageColumns;
}

const MESSAGE_WIDTH = 6;

function isArray(value: unknown): value is Matrix {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function toDoubles(values: Numbers, what: string, convert: (value: bigint) => number = Number): Float64Array {
  if (!isArray(values)) throw new InputError(`${what} must be an array of numbers.`);
  const holdsDoubles: boolean = ArrayBuffer.isView(values) && typeof values[0] === "number";
  if (holdsDoubles) return new Float64Array(values as ArrayLike<number>);
  return Float64Array.from(values as ArrayLike<unknown>, (value, index) => {
    if (typeof value === "number" || value === null) return value ?? Number.NaN;
    if (typeof value === "bigint") return convert(value);
    throw new InputError(`${what} holds a value of type ${typeof value} at index ${index}, expected a number.`);
  });
}

/** The values row after row, and the width if the matrix came as rows. */
function flatten(matrix: Matrix, what: string, convert?: (value: bigint) => number): [Float64Array, number?] {
  if (!isArray(matrix) || !isArray(matrix[0])) return [toDoubles(matrix as Numbers, what, convert)];
  const rows = matrix as readonly Numbers[];
  const width = rows[0].length;
  const values = new Float64Array(rows.length * width);
  for (const [index, row] of rows.entries()) {
    if (row?.length !== width)
      throw new InputError(`Row ${index + 1} of ${what} has ${row?.length} values, expected ${width}.`);
    values.set(toDoubles(row, what, convert), index * width);
  }
  return [values, width];
}

/** Nanoseconds after the first midnight, in place. Times too large to be seconds are in a finer unit. */
function toTimeNs(times: Float64Array): Float64Array {
  const first = times.find((time) => time >= 0) ?? 0;
  const nsPerUnit = 10 ** PLACES[guessUnit(first)];
  const day = (SECONDS_PER_DAY * NS_PER_SECOND) / nsPerUnit;
  const midnight = first > 1000 * day ? first - (first % day) : 0;
  for (let row = 0; row < times.length; row++) {
    times[row] = times[row] === NOT_AVAILABLE ? Number.NaN : Math.round((times[row] - midnight) * nsPerUnit);
  }
  return times;
}

function messageColumns(messages: MessageArrays | Matrix, name: string): MessageColumns & { time?: Float64Array } {
  if (!isArray(messages)) {
    const columns = MESSAGE_ROLES.map((role) => [
      role,
      toDoubles(messages[role], `messages.${role} of ${name}`, foldId),
    ]);
    return Object.fromEntries(columns);
  }
  const [values, width = MESSAGE_WIDTH] = flatten(messages, `messages of ${name}`, foldId);
  if (width < MESSAGE_WIDTH || values.length % width !== 0) {
    throw new InputError(
      `messages of ${name} must have six values a row: time, type, order id, size, price, direction.`,
    );
  }
  const column = (offset: number): Float64Array =>
    new Float64Array(values.length / width).map((_, row) => values[row * width + offset]);
  return Object.fromEntries(["time", ...MESSAGE_ROLES].map((role, offset) => [role, column(offset)])) as MessageColumns;
}

function fromArrays(arrays: BookArrays, name: string): MemoryContent {
  const [values, rowWidth] = flatten(arrays.books, `books of ${name}`);
  const columns = arrays.messages && messageColumns(arrays.messages, name);
  const times = arrays.times ? toDoubles(arrays.times, `times of ${name}`) : columns?.time;
  if (columns && !times) throw new InputError(`${name} has messages without times. Add \`times\`, in seconds.`);
  const width =
    rowWidth ?? (arrays.levels === undefined ? values.length / (times?.length ?? 0) : arrays.levels * LEVEL_WIDTH);
  if (!(width > 0 && width % LEVEL_WIDTH === 0 && values.length % width === 0)) {
    throw new InputError(
      `books of ${name} has ${values.length} values, expected rows of four a level. Flat books need \`levels\`.`,
    );
  }
  // One book more than messages is the state before the first of them.
  const book = columns && values.length / width === columns.type.length + 1 ? values.subarray(width) : values;
  const rows = book.length / width;
  for (const [what, column] of Object.entries({ times, ...columns })) {
    if (column && column.length !== rows)
      throw new InputError(`${name} has ${rows} books and ${column.length} values of ${what}.`);
  }
  const sequence = { rows, levels: width / LEVEL_WIDTH, book: shared(book), timeNs: times && toTimeNs(times) };
  return { reader: "memory", sequence, columns };
}

function fromSequence(given: Sequence): MemoryContent {
  const { rows, levels, book } = given;
  const columns = copyRows({ ...given, levels: 0 }, 0);
  return {
    reader: "memory",
    sequence: { ...columns, levels, book: shared(book.subarray(0, rows * levels * LEVEL_WIDTH)) },
  };
}

/** The data is copied, so that a source sent to a thread drags no larger buffer along. Its books are not copied again. */
export function memorySource(data: BookArrays | Sequence, index: number, options: ReadOptions): Source {
  if (typeof data !== "object" || data === null || !("books" in data || "book" in data)) {
    throw new InputError(
      "Expected a path, or arrays as { books, levels, times, messages }, or a list of such objects.",
    );
  }
  const { name = `sequence ${index + 1}`, prompt } = data as BookArrays;
  const content: MemoryContent = "books" in data ? fromArrays(data, name) : fromSequence(data);
  return { name, prompt, rows: content.sequence.rows, options, content };
}

export const reader: Reader<MemoryContent> = {
  async *read({ content: { sequence, columns } }, reading) {
    reading.onFormat?.("arrays");
    const whole = columns ? { ...sequence, messages: toMessages(columns, reading) } : sequence;
    const step = pieceRows(whole.levels);
    for (let from = 0; from < whole.rows; from += step) {
      const piece = copyRows(whole, from, Math.min(from + step, whole.rows));
      clearEmptyLevels(piece.book, piece.levels * LEVEL_WIDTH, reading, piece.bookOrigin);
      yield piece;
    }
  },
};
