/**
 * The one scanner for delimited text. Reading bounds the whole job, so the usual cell (digits, perhaps a sign and a
 * point) is converted straight from its bytes. Any other cell becomes a string and goes to the functions in cells.ts.
 */
import { errorAt, quote } from "../errors.js";
import { type Batch, fieldNames, Labels, type Plan } from "../table.js";
import { parseDate, parseTime } from "../times.js";
import { type Block, CR, LF } from "./blocks.js";
import { CellMemo } from "./cell-memo.js";
import { isMissing, parseId, parseNumber, plainDigits, splitLine, unquote } from "./cells.js";
import { BLANK_LINE, type Dialect, UNCLOSED_QUOTE } from "./dialect.js";
import { longNumber, POWERS_OF_TEN } from "./long-number.js";
import { QuickTime } from "./quick-time.js";

const SKIP = 0;
const LABEL = 1;
const DATE = 2;
const TIME = 3;
const NUMBER = 4;
const ID = 5;
const KINDS = { number: NUMBER, id: ID, label: LABEL, date: DATE };

const SPACE = 32;
const QUOTE = 34;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const NINE = 57;

/** A slip of the hand in an editor, as in `2 33.53`. The row has all its columns, so it is one number. */
const STRAY_SPACE = /^-?[\d.]+ [\d.]+$/;

class Scanner {
  readonly bytes: Buffer;
  readonly delimiter: number;
  /** The decimal point's byte, or none where it may group thousands. */
  readonly point: number;
  /** By column: its kind, and where row r goes, which is `values[offset + r × stride]`. */
  readonly kinds: Uint8Array;
  readonly offsets: Int32Array;
  readonly strides: Int32Array;
  /** The last column to look at. */
  readonly last: number;
  /** The book, then each field, with room for `lines.length` rows. */
  readonly values: Float64Array;
  readonly lines: Uint32Array;
  readonly labels = new Labels();
  /** For labels and for dates. */
  readonly memos: CellMemo[];
  readonly quickTime: QuickTime;
  readonly mended: number[] = [];
  line: number;

  constructor(
    { bytes, firstLine, lines }: Block,
    readonly dialect: Dialect,
    readonly plan: Plan,
  ) {
    const { columns } = dialect;
    const width = plan.book.length;
    // A row takes a byte a column at least, so that blank lines reserve nothing.
    const rows = plan.skim ? lines : Math.min(lines, Math.floor(bytes.length / columns) + 1);
    this.bytes = bytes;
    this.line = firstLine;
    this.delimiter = dialect.delimiter.charCodeAt(0);
    this.point = dialect.decimalComma ? -1 : POINT;
    this.kinds = new Uint8Array(columns);
    this.offsets = new Int32Array(columns);
    this.strides = new Int32Array(columns).fill(1);
    for (const [slot, column] of plan.book.entries()) {
      this.kinds[column] = NUMBER;
      this.offsets[column] = slot;
      this.strides[column] = width;
    }
    const fields = Object.values(plan.fields).map(({ column, kind }) => [column, KINDS[kind]]);
    if (plan.time) fields.push([plan.time.column, TIME]);
    for (const [index, [column, kind]] of fields.entries()) {
      this.kinds[column] = kind;
      this.offsets[column] = (width + index) * rows;
    }
    this.last = plan.skim ? this.kinds.findLastIndex((kind) => kind !== SKIP) : columns - 1;
    this.values = new Float64Array(rows * (width + fieldNames(plan).length));
    this.lines = new Uint32Array(rows);
    this.memos = [new CellMemo(bytes), new CellMemo(bytes)];
    this.quickTime = new QuickTime(bytes, plan.time?.unit ?? "s", this.values, rows);
  }

  /** Scans the row that starts at `start`, and returns the start of the next. */
  row(start: number, row: number): number {
    const { bytes, delimiter, point, kinds, offsets, strides, values, last } = this;
    let at = start;
    for (let column = 0; ; column++) {
      const kind = kinds[column];
      const slot = (offsets[column] + Math.imul(row, strides[column])) | 0;
      const from = at;
      let byte = bytes[at];
      if (kind >= NUMBER) {
        const negative = byte === MINUS;
        if (negative) byte = bytes[++at];
        let first = at;
        let value = 0;
        for (; byte >= ZERO && byte <= NINE; byte = bytes[++at]) value = value * 10 + (byte - ZERO);
        let exact = value <= Number.MAX_SAFE_INTEGER;
        if (byte === point) {
          const fraction = at + 1;
          for (byte = bytes[++at]; byte >= ZERO && byte <= NINE; byte = bytes[++at]) value = value * 10 + (byte - ZERO);
          exact = value <= Number.MAX_SAFE_INTEGER && at - fraction < POWERS_OF_TEN.length;
          if (exact) value /= POWERS_OF_TEN[at - fraction];
          first++;
        }
        if (exact && at > first && (byte === delimiter || byte === LF)) values[slot] = negative ? -value : value;
        else at = this.cell(from, column, slot, at);
      } else if (kind === TIME) at = this.time(from, column, slot);
      else if (byte === QUOTE || byte === SPACE) at = this.cell(from, column, slot);
      else {
        while (byte !== delimiter && byte !== LF) byte = bytes[++at];
        if (kind !== SKIP) this.recall(from, at, column, slot);
      }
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
    const cause = text.split('"').length % 2 === 0 ? " A cell may not hold a line break." : " Is the line cut short?";
    const hint = found < dialect.columns ? cause : "";
    throw errorAt(
      dialect.file,
      this.line,
      `found ${found} columns in ${quote(text)}, expected ${dialect.columns}.${hint}`,
    );
  }

  time(from: number, column: number, slot: number): number {
    const { bytes, quickTime, values } = this;
    const at = this.point === POINT ? quickTime.read(from, slot) : from;
    if (at > from && (bytes[at] === this.delimiter || bytes[at] === LF)) return at;
    const end = this.cell(from, column, slot);
    quickTime.learn(from, end, values[slot]);
    return end;
  }

  /** Any cell, which is known to go on up to `seen`. Returns the position of the delimiter or line feed that ends it. */
  cell(from: number, column: number, slot: number, seen: number = from): number {
    const { bytes, delimiter } = this;
    let at = seen;
    while (seen === from && bytes[at] === SPACE) at++;
    if (seen === from && bytes[at] === QUOTE) {
      for (let open = true; open || bytes[at + 1] === QUOTE; ) {
        if (bytes[++at] === LF) throw errorAt(this.dialect.file, this.line, UNCLOSED_QUOTE);
        if (bytes[at] === QUOTE) open = !open;
      }
    }
    while (bytes[at] !== delimiter && bytes[at] !== LF) at++;
    const kind = this.kinds[column];
    if (kind === LABEL || kind === DATE) this.recall(from, at, column, slot);
    else if (kind !== SKIP) {
      const end = bytes[at - 1] === CR && at > from ? at - 1 : at;
      const value = kind === NUMBER && this.point === POINT ? longNumber(bytes, from, end) : Number.NaN;
      if (end > from && Number.isNaN(value)) this.store(from, at, column, slot);
      else this.values[slot] = value;
    }
    return at;
  }

  recall(from: number, to: number, column: number, slot: number): void {
    const memo = this.memos[this.kinds[column] - LABEL];
    const known = memo.get(from, to);
    if (known !== undefined) this.values[slot] = known;
    else {
      this.store(from, to, column, slot);
      memo.set(from, to, this.values[slot]);
    }
  }

  store(from: number, to: number, column: number, slot: number): void {
    const text = unquote(this.bytes.toString("utf8", from, to));
    const { dialect, labels, values } = this;
    const kind = this.kinds[column];
    let value: number | string | number[];
    if (kind === NUMBER) value = parseNumber(text, dialect.decimalComma);
    else if (kind === ID) value = parseId(text, dialect.decimalComma);
    else if (kind === LABEL) value = labels.indexOf(text);
    else if (isMissing(text)) value = Number.NaN;
    else
      value =
        kind === DATE
          ? parseDate(text)
          : parseTime(plainDigits(text, dialect.decimalComma), this.plan.time?.unit ?? "s");
    if (typeof value === "string" && kind === NUMBER && STRAY_SPACE.test(text)) {
      value = parseNumber(text.replace(" ", ""), dialect.decimalComma);
      this.mended.push(this.line);
    }
    if (typeof value === "number") values[slot] = value;
    else if (typeof value !== "string") [values[slot], values[slot + this.lines.length]] = value;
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
    const { values, plan, lines, mended } = this;
    const width = plan.book.length;
    const fields: Batch["fields"] = {};
    for (const [index, name] of fieldNames(plan).entries()) {
      const offset = (width + index) * lines.length;
      fields[name] = values.subarray(offset, offset + rows);
    }
    return {
      rows,
      book: values.subarray(0, rows * width),
      fields,
      labels: this.labels.texts,
      lines: lines.subarray(0, rows),
      mended,
    };
  }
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
      at = scanner.row(at, rows++);
    }
  }
  return scanner.batch(rows);
}
