/**
 * The one scanner for delimited text. Reading bounds the whole job, so the usual cell (digits, perhaps a sign and a
 * point) is converted straight from its bytes. Any other cell becomes a string and goes to the functions in cells.ts.
 * A message changes little of a book, so most cells repeat the one above, and these are not converted again.
 */
import { counted } from "../../common/words.js";
import { errorAt, quote } from "../errors.js";
import { type Batch, fieldNames, Labels, noFields, type Plan } from "../table.js";
import { parseDate, parseTime } from "../times.js";
import { type Block, CR, LF } from "./blocks.js";
import { CellMemo } from "./cell-memo.js";
import { isMissing, parseId, parseNumber, plainDigits, splitLine, unquote } from "./cells.js";
import { BLANK_LINE, type Dialect, UNCLOSED_QUOTE } from "./dialect.js";
import { longNumber, POWERS_OF_TEN } from "./long-number.js";
import { QuickTime } from "./quick-time.js";
import { Words } from "./words.js";

const SKIP = 0;
const LABEL = 1;
const DATE = 2;
const TIME = 3;
const NUMBER = 4;
const ID = 5;
const KINDS = { number: NUMBER, id: ID, label: LABEL, date: DATE };

/** After so many cells on end that differ from those above, the rest of a row is not compared. */
const TRIES = 4;

const SPACE = 32;
const QUOTE = 34;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const NINE = 57;

/** A slip of the hand in an editor, as in `2 33.53`. The row has all its columns, so it is one number. */
const STRAY_SPACE = /^-?[\d.]+ [\d.]+$/;

class Scanner {
  /** V8 forgets the shape of a class without instances, and with it the compiled code, at each full collection. */
  static latest?: Scanner;
  readonly bytes: Buffer;
  readonly words: Words;
  readonly delimiter: number;
  /** The decimal point's byte, or none where it may group thousands. */
  readonly point: number;
  /** By column: its kind, and where row r goes, which is `values[offset + r × stride]`. */
  readonly kinds: Uint8Array;
  readonly offsets: Int32Array;
  readonly strides: Int32Array;
  /** The last column to look at. */
  readonly last: number;
  readonly skims: boolean;
  /** The few numbers of a message differ from those above, and are converted sooner than compared. */
  readonly compares: boolean;
  /** Where the row above starts, and the length of each of its cells with the delimiter. */
  above = 0;
  readonly lengths: Int32Array;
  readonly width: number;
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
    this.words = new Words(bytes);
    this.lengths = new Int32Array(columns + 1);
    this.width = width;
    this.line = firstLine;
    this.delimiter = dialect.delimiter.charCodeAt(0);
    this.point = dialect.decimalComma ? -1 : POINT;
    this.kinds = new Uint8Array(columns);
    this.offsets = new Int32Array(columns);
    this.strides = new Int32Array(columns).fill(1);
    this.#place(rows);
    this.compares = width > 0 || this.kinds.some((kind) => kind < TIME);
    this.skims = plan.skim !== undefined;
    this.last = plan.skim ? this.kinds.findLastIndex((kind) => kind !== SKIP) : columns - 1;
    this.values = new Float64Array(rows * (width + fieldNames(plan).length));
    this.lines = new Uint32Array(rows);
    this.memos = [new CellMemo(bytes), new CellMemo(bytes)];
    this.quickTime = new QuickTime(bytes, plan.time?.unit ?? "s", this.values, rows);
  }

  /** Notes where each column's values go. */
  #place(rows: number): void {
    const { plan, width, kinds, offsets, strides } = this;
    for (let slot = 0; slot < width; slot++) {
      const column = plan.book[slot];
      kinds[column] = NUMBER;
      offsets[column] = slot;
      strides[column] = width;
    }
    let offset = width * rows;
    for (const name in plan.fields) {
      const { column, kind } = plan.fields[name];
      kinds[column] = KINDS[kind];
      offsets[column] = offset;
      offset += rows;
    }
    if (!plan.time) return;
    kinds[plan.time.column] = TIME;
    offsets[plan.time.column] = offset;
  }

  /** Scans every line, and returns the number of rows. */
  rows(): number {
    const { bytes, lines } = this;
    let rows = 0;
    for (let at = 0; at < bytes.length; this.line++) {
      const blankEnd = blankLineEnd(bytes, at);
      if (blankEnd >= 0) at = blankEnd + 1;
      else {
        lines[rows] = this.line;
        at = this.row(at, rows++);
      }
    }
    return rows;
  }

  /** Fills a row with the values of the one above, so that a cell that repeats needs no work. */
  repeat(row: number): void {
    const { values, width } = this;
    const room = this.lines.length;
    if (width > 0) values.copyWithin(row * width, (row - 1) * width, row * width);
    for (let slot = width * room + row; slot < values.length; slot += room) values[slot] = values[slot - 1];
  }

  /** Scans the row that starts at `start`, and returns the start of the next. */
  row(start: number, row: number): number {
    const { bytes, words, delimiter, point, kinds, offsets, strides, values, last, lengths } = this;
    // Each mended cell is counted, so after the first none is passed over.
    let tries = row > 0 && this.compares && this.mended.length === 0 ? TRIES : 0;
    if (tries > 0) this.repeat(row);
    let above = this.above;
    this.above = start;
    let at = start;
    for (let column = 0; ; ) {
      if (tries > 0) {
        const same = at + words.shared(at, above, start - above);
        const shift = at - above;
        tries = at + lengths[column] <= same ? TRIES : tries - 1;
        while (column <= last && at + lengths[column] <= same) at += lengths[column++];
        above = at - shift + lengths[column];
      }
      if (column <= last) {
        const from = at;
        const kind = kinds[column];
        const slot = (offsets[column] + Math.imul(row, strides[column])) | 0;
        if (kind >= NUMBER) {
          let byte = bytes[at];
          const negative = byte === MINUS;
          if (negative) byte = bytes[++at];
          let first = at;
          let value = 0;
          for (; byte >= ZERO && byte <= NINE; byte = bytes[++at]) value = value * 10 + (byte - ZERO);
          let exact = value <= Number.MAX_SAFE_INTEGER;
          if (byte === point) {
            const fraction = at + 1;
            for (byte = bytes[++at]; byte >= ZERO && byte <= NINE; byte = bytes[++at])
              value = value * 10 + (byte - ZERO);
            exact = value <= Number.MAX_SAFE_INTEGER && at - fraction < POWERS_OF_TEN.length;
            if (exact) value /= POWERS_OF_TEN[at - fraction];
            first++;
          }
          if (exact && at > first && (byte === delimiter || byte === LF)) values[slot] = negative ? -value : value;
          else at = this.cell(from, column, slot, at);
        } else at = kind === TIME ? this.time(at, column, slot) : this.text(at, column, slot);
        lengths[column++] = ++at - from;
      }
      const ended = bytes[at - 1] === LF;
      if (ended && column > last) return at;
      if (column > last && this.skims) return words.find(at, LF) + 1;
      if (ended || column > last) return this.unevenRow(start, at, column - 1);
    }
  }

  text(from: number, column: number, slot: number): number {
    if (this.bytes[from] === QUOTE || this.bytes[from] === SPACE) return this.cell(from, column, slot);
    const at = this.words.find(from, this.delimiter);
    if (this.kinds[column] !== SKIP) this.recall(from, at, column, slot);
    return at;
  }

  /** A row may end in blank cells beyond its columns, and in no other way. */
  unevenRow(start: number, at: number, column: number): number {
    const { bytes, dialect } = this;
    const end = bytes.indexOf(LF, at - 1);
    if (column === dialect.columns - 1 && BLANK_LINE.test(bytes.toString("utf8", at, end))) return end + 1;
    const text = bytes.toString("utf8", start, end);
    const found = splitLine(text, dialect.delimiter).length;
    const cause = text.split('"').length % 2 === 0 ? " A cell may not hold a line break." : " Is the line cut short?";
    const hint = found < dialect.columns ? cause : "";
    throw errorAt(
      dialect.file,
      this.line,
      `found ${counted(found, "column")} in ${quote(text)}, expected ${dialect.columns}.${hint}`,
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
    const fields = noFields();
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
      details: undefined,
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
  Scanner.latest = scanner;
  return scanner.batch(scanner.rows());
}
