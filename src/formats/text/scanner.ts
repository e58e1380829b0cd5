/**
 * The one scanner for delimited text. Reading bounds the whole job, so the usual cell (digits, perhaps a sign and a
 * point) is converted straight from its bytes. Any other cell becomes a string and goes to the functions in cells.ts.
 */
import { errorAt, quote } from "../errors.js";
import type { Batch, Plan } from "../table.js";
import { parseDate, parseTime } from "../times.js";
import { type Block, LF } from "./blocks.js";
import { isMissing, parseId, parseNumber, splitLine, unquote } from "./cells.js";
import { BLANK_LINE, type Dialect } from "./dialect.js";

const SKIP = 0;
const NUMBER = 1;
const ID = 2;
const TIME = 3;
const LABEL = 4;
const DATE = 5;
const KINDS = { number: NUMBER, id: ID, label: LABEL, date: DATE };

const SPACE = 32;
const QUOTE = 34;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;

/** Digits that a double holds exactly. Dividing them by an exact power of ten rounds as `Number` does. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => 10 ** power);

class Scanner {
  readonly bytes: Buffer;
  readonly delimiter: number;
  /** By column: its kind, and its place in a row of `values`. */
  readonly kinds: Uint8Array;
  readonly slots: Int32Array;
  readonly names: string[];
  readonly width: number;
  readonly values: Float64Array;
  readonly lines: Uint32Array;
  readonly labels = new Map<string, number>();
  line: number;

  constructor(
    block: Block,
    readonly dialect: Dialect,
    readonly plan: Plan,
  ) {
    this.bytes = block.bytes;
    this.line = block.firstLine;
    this.delimiter = dialect.delimiter.charCodeAt(0);
    this.kinds = new Uint8Array(dialect.columns);
    this.slots = new Int32Array(dialect.columns);
    let width = 0;
    const place = (column: number, kind: number): void => {
      this.kinds[column] = kind;
      this.slots[column] = width++;
    };
    for (const column of plan.book) place(column, NUMBER);
    for (const { column, kind } of Object.values(plan.fields)) place(column, KINDS[kind]);
    if (plan.time) place(plan.time.column, TIME);
    this.names = [...Object.keys(plan.fields), ...(plan.time ? ["seconds", "nanos"] : [])];
    this.width = plan.book.length + this.names.length;
    // A row takes a byte a column at least, so that blank lines reserve nothing.
    const rows = Math.min(block.lines, Math.floor(block.bytes.length / dialect.columns) + 1);
    this.values = new Float64Array(rows * this.width);
    this.lines = new Uint32Array(rows);
  }

  /** Scans the row that starts at `start` into `values` from `base` on, and returns the start of the next. */
  row(start: number, base: number): number {
    const { bytes, delimiter, kinds, slots, values } = this;
    const last = kinds.length - 1;
    let at = start;
    for (let column = 0; ; column++) {
      const kind = kinds[column];
      const from = at;
      let byte = bytes[at];
      if (kind === NUMBER || kind === ID) {
        const negative = byte === MINUS;
        if (negative) byte = bytes[++at];
        const first = at;
        let value = 0;
        for (; byte >= ZERO && byte <= ZERO + 9; byte = bytes[++at]) value = value * 10 + (byte - ZERO);
        let digits = at - first;
        if (byte === POINT && !this.dialect.decimalComma) {
          const point = at;
          for (byte = bytes[++at]; byte >= ZERO && byte <= ZERO + 9; byte = bytes[++at])
            value = value * 10 + (byte - ZERO);
          digits = at - first - 1;
          if (digits <= EXACT_DIGITS) value /= POWERS_OF_TEN[at - point - 1];
        }
        if (digits > 0 && digits <= EXACT_DIGITS && (byte === delimiter || byte === LF)) {
          values[base + slots[column]] = negative ? -value : value;
        } else at = this.cell(from, column, base);
      } else if (kind === TIME) at = this.time(from, column, base);
      else at = this.cell(from, column, base);
      const ended = bytes[at++] === LF;
      if (ended && column === last) return at;
      if (ended || column === last) return this.unevenRow(start, at, column);
    }
  }

  /** A row may end in blank cells beyond its columns, and in no other way. */
  unevenRow(start: number, at: number, column: number): number {
    const { bytes, dialect } = this;
    const end = bytes.indexOf(LF, at - 1);
    if (column === dialect.columns - 1 && BLANK_LINE.test(bytes.toString("utf8", at, end))) return end + 1;
    const text = bytes.toString("utf8", start, end);
    const found = splitLine(text, dialect.delimiter).length;
    const hint = found < dialect.columns ? " Is the line cut short?" : "";
    throw errorAt(
      dialect.file,
      this.line,
      `found ${found} columns in ${quote(text)}, expected ${dialect.columns}.${hint}`,
    );
  }

  /** Plain seconds, as LOBSTER writes them. */
  time(from: number, column: number, base: number): number {
    const { bytes } = this;
    let at = from;
    let byte = bytes[at];
    let seconds = 0;
    let nanos = 0;
    let places = 9;
    for (; byte >= ZERO && byte <= ZERO + 9; byte = bytes[++at]) seconds = seconds * 10 + (byte - ZERO);
    const digits = at - from;
    if (byte === POINT) {
      for (byte = bytes[++at]; byte >= ZERO && byte <= ZERO + 9; byte = bytes[++at], places--)
        nanos = nanos * 10 + (byte - ZERO);
    }
    if (digits === 0 || places < 0 || byte !== this.delimiter || this.plan.time?.unit !== "s")
      return this.cell(from, column, base);
    this.values[base + this.slots[column]] = seconds;
    this.values[base + this.slots[column] + 1] = nanos * POWERS_OF_TEN[places];
    return at;
  }

  /** Any cell. Returns the position of the delimiter or line feed that ends it. */
  cell(from: number, column: number, base: number): number {
    const { bytes, delimiter } = this;
    let at = from;
    while (bytes[at] === SPACE) at++;
    if (bytes[at] === QUOTE) {
      for (let open = true; open || bytes[at + 1] === QUOTE; ) {
        if (bytes[++at] === LF)
          throw errorAt(this.dialect.file, this.line, "a quote opens and is not closed on this line.");
        if (bytes[at] === QUOTE) open = !open;
      }
    }
    while (bytes[at] !== delimiter && bytes[at] !== LF) at++;
    if (this.kinds[column] !== SKIP)
      this.store(unquote(bytes.toString("utf8", from, at)), column, base + this.slots[column]);
    return at;
  }

  store(text: string, column: number, slot: number): void {
    const { dialect, labels, values } = this;
    const kind = this.kinds[column];
    let value: number | string | number[];
    if (kind === NUMBER) value = parseNumber(text, dialect.decimalComma);
    else if (kind === ID) value = parseId(text, dialect.decimalComma);
    else if (kind === LABEL) value = labels.get(text) ?? labels.set(text, labels.size).size - 1;
    else if (isMissing(text)) value = Number.NaN;
    else value = kind === DATE ? parseDate(text) : parseTime(text, this.plan.time?.unit ?? "s");
    if (typeof value === "number") values[slot] = value;
    else if (typeof value !== "string") values.set(value, slot);
    else {
      const name = dialect.names?.[column];
      const cause = text === name ? "the header again. Keep each table in a file of its own" : value;
      throw errorAt(
        dialect.file,
        this.line,
        `found ${quote(text)} in column ${name ? quote(name) : column + 1}: ${cause}.`,
      );
    }
  }

  batch(rows: number): Batch {
    const { values, width } = this;
    const bookWidth = this.plan.book.length;
    const book = width === bookWidth ? values.subarray(0, rows * width) : new Float64Array(rows * bookWidth);
    for (let row = 0; width !== bookWidth && row < rows; row++) {
      for (let slot = 0; slot < bookWidth; slot++) book[row * bookWidth + slot] = values[row * width + slot];
    }
    const fields: Batch["fields"] = {};
    for (const [index, name] of this.names.entries()) fields[name] = takeColumn(values, rows, width, bookWidth + index);
    return { rows, book, fields, labels: [...this.labels.keys()], lines: this.lines.subarray(0, rows) };
  }
}

function takeColumn(values: Float64Array, rows: number, width: number, slot: number): Float64Array {
  const column = new Float64Array(rows);
  for (let row = 0; row < rows; row++) column[row] = values[row * width + slot];
  return column;
}

/** The end of the line at `at` if it is blank or a comment, otherwise −1. */
export function blankLineEnd(bytes: Buffer, at: number): number {
  if (bytes[at] >= MINUS && bytes[at] !== 59 && bytes[at] < 124) return -1;
  const end = bytes.indexOf(LF, at);
  return BLANK_LINE.test(bytes.toString("utf8", at, end)) ? end : -1;
}

export function scan(block: Block, dialect: Dialect, plan: Plan): Batch {
  const scanner = new Scanner(block, dialect, plan);
  const { bytes } = block;
  let rows = 0;
  for (let at = 0; at < bytes.length; scanner.line++) {
    const blankEnd = blankLineEnd(bytes, at);
    if (blankEnd >= 0) at = blankEnd + 1;
    else {
      scanner.lines[rows] = scanner.line;
      at = scanner.row(at, rows++ * scanner.width);
    }
  }
  return scanner.batch(rows);
}
