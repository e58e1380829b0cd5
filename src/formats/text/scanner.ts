/**
 * The one scanner for delimited text. Reading bounds the whole job, so the usual cell (digits, perhaps a sign and a
 * point) is converted straight from its bytes. Any other cell becomes a string and goes to the functions in cells.ts.
 */
import { errorAt, quote } from "../errors.js";
import { type Batch, fieldNames, Labels, type Plan } from "../table.js";
import { parseDate, parseTime } from "../times.js";
import { type Block, LF } from "./blocks.js";
import { CellMemo } from "./cell-memo.js";
import { isMissing, parseId, parseNumber, splitLine, unquote } from "./cells.js";
import { BLANK_LINE, type Dialect } from "./dialect.js";
import { QuickTime } from "./quick-time.js";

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

/** A slip of the hand in an editor, as in `2 33.53`. The row has all its columns, so it is one number. */
const STRAY_SPACE = /^-?[\d.]+ [\d.]+$/;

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
  readonly labels = new Labels();
  /** For labels and for dates. */
  readonly memos: CellMemo[];
  readonly quickTime: QuickTime;
  /** The last column to look at. */
  readonly last: number;
  readonly mended: number[] = [];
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
    this.names = fieldNames(plan);
    this.last = plan.skim ? this.kinds.findLastIndex((kind) => kind !== SKIP) : dialect.columns - 1;
    this.memos = [new CellMemo(block.bytes), new CellMemo(block.bytes)];
    this.quickTime = new QuickTime(block.bytes, plan.time?.unit ?? "s");
    this.width = plan.book.length + this.names.length;
    // A row takes a byte a column at least, so that blank lines reserve nothing.
    const rows = Math.min(block.lines, Math.floor(block.bytes.length / dialect.columns) + 1);
    this.values = new Float64Array(rows * this.width);
    this.lines = new Uint32Array(rows);
  }

  /** Scans the row that starts at `start` into `values` from `base` on, and returns the start of the next. */
  row(start: number, base: number): number {
    const { bytes, delimiter, kinds, slots, values, last } = this;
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
    if (this.plan.skim && column === this.last) return end + 1;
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

  time(from: number, column: number, base: number): number {
    const { bytes, quickTime, values } = this;
    const slot = base + this.slots[column];
    const at = quickTime.read(from, values, slot);
    if (at > from && (bytes[at] === this.delimiter || bytes[at] === LF)) return at;
    const end = this.cell(from, column, base);
    quickTime.learn(from, end, values[slot]);
    return end;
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
    const kind = this.kinds[column];
    if (kind === SKIP) return at;
    const slot = base + this.slots[column];
    const memo = kind >= LABEL ? this.memos[kind - LABEL] : undefined;
    const known = at === from && kind !== LABEL ? Number.NaN : memo?.get(from, at);
    if (known !== undefined) this.values[slot] = known;
    else {
      this.store(unquote(bytes.toString("utf8", from, at)), column, slot);
      memo?.set(from, at, this.values[slot]);
    }
    return at;
  }

  store(text: string, column: number, slot: number): void {
    const { dialect, labels, values } = this;
    const kind = this.kinds[column];
    let value: number | string | number[];
    if (kind === NUMBER) value = parseNumber(text, dialect.decimalComma);
    else if (kind === ID) value = parseId(text, dialect.decimalComma);
    else if (kind === LABEL) value = labels.indexOf(text);
    else if (isMissing(text)) value = Number.NaN;
    else value = kind === DATE ? parseDate(text) : parseTime(text, this.plan.time?.unit ?? "s");
    if (typeof value === "string" && kind === NUMBER && STRAY_SPACE.test(text)) {
      value = parseNumber(text.replace(" ", ""), dialect.decimalComma);
      this.mended.push(this.line);
    }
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
    return { rows, book, fields, labels: this.labels.texts, lines: this.lines.subarray(0, rows), mended: this.mended };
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
  if (bytes[at] === LF) return at;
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
