import {
  allocateMessages,
  joinRows,
  LEVEL_WIDTH,
  NS_PER_SECOND,
  type Sequence,
  sliceRows,
} from "../../market/sequence.js";
import type { Reading, ReadOptions } from "../dataset.js";
import { pieceRows, REBUILT_LEVELS } from "../limits.js";
import { type ProblemKind, report } from "../problems.js";
import type { Batch } from "../table.js";
import { SECONDS_PER_DAY } from "../times.js";
import type { Layout, Updates } from "./layout.js";

/** One update makes a few rows, so a piece is handed over a little before it is full. */
const SPARE_ROWS = 8;

interface Book {
  snapshot(book: Float64Array, row: number, levels: number): void;
  save(): Float64Array;
  restore(saved: Float64Array): void;
}

/** The columns of a piece that is being filled. */
type Sheet = Sequence & Required<Pick<Sequence, "timeNs" | "bookOrigin">>;

/** All that a feed needs to go on from a row. It survives structured cloning. */
export interface FeedState {
  book: Float64Array;
  timeNs: number;
  line: number;
  recording: boolean;
  open: unknown;
}

/** A book that a feed of updates changes, and the states of it that belong to the day being read. */
export abstract class Feed<Open = unknown> {
  protected abstract readonly book: Book;
  /** Of the update being applied. */
  timeNs = 0;
  line = 0;
  /** False while the opening state is applied. */
  recording = true;
  /** Recorded and not yet taken. */
  rows = 0;
  /** What the rows so far have begun and not finished, as plain data. */
  protected abstract open: Open;
  protected sheet: Sheet;
  readonly #fullRows: number;

  /** With no levels, rows are only counted. */
  constructor(
    readonly file: string,
    readonly levels: number,
    readonly reading: Reading,
    readonly hasMessages: boolean,
  ) {
    this.#fullRows = levels > 0 ? pieceRows(levels) - SPARE_ROWS : Number.POSITIVE_INFINITY;
    this.sheet = this.#newSheet();
  }

  /** Applies decoded rows from `from` on, up to `to` or until a piece is full, and returns the next row. */
  abstract applyRows(batch: Batch, timesNs: Float64Array, from: number, to: number): number;
  /** Records what is still open when the rows end. */
  abstract close(): void;
  /** The number of rows that `close` would make. */
  protected abstract closingRows(): number;

  /** The number of rows that `close` would record. */
  get pending(): number {
    return this.#inDay() ? this.closingRows() : 0;
  }

  get full(): boolean {
    return this.rows >= this.#fullRows;
  }

  /** The rows recorded so far. */
  take(): Sequence {
    const piece = sliceRows(this.sheet, 0, this.rows);
    this.sheet = this.#newSheet();
    this.rows = 0;
    return piece;
  }

  /** Goes on, and counts anew, with the day whose midnight is so much later. */
  restart(laterNs: number): void {
    this.timeNs -= laterNs;
    this.rows = 0;
  }

  save(): FeedState {
    const { timeNs, line, recording } = this;
    return { book: this.book.save(), timeNs, line, recording, open: structuredClone(this.open) };
  }

  restore({ book, timeNs, line, recording, open }: FeedState): void {
    this.book.restore(book);
    Object.assign(this, { timeNs, line, recording, open: structuredClone(open) });
  }

  /** Call it after the book has changed. Returns its row in the sheet, or −1 if it has none. */
  protected recordBook(): number {
    if (!this.#inDay()) return -1;
    const row = this.rows++;
    if (this.levels === 0) return -1;
    if (row === this.sheet.rows) this.sheet = joinRows([this.sheet, this.sheet]) as Sheet;
    const { book, timeNs, bookOrigin } = this.sheet;
    this.book.snapshot(book, row, this.levels);
    timeNs[row] = this.timeNs;
    bookOrigin.lines[row] = this.line;
    return row;
  }

  protected report(kind: ProblemKind): void {
    if (this.#inDay()) report(this.reading, kind, this.file, this.line);
  }

  #inDay(): boolean {
    return this.recording && !(this.timeNs < 0 || this.timeNs >= SECONDS_PER_DAY * NS_PER_SECOND);
  }

  #newSheet(): Sheet {
    const { file, levels } = this;
    const rows = levels > 0 ? pieceRows(levels) : 0;
    return {
      rows,
      levels,
      book: new Float64Array(rows * levels * LEVEL_WIDTH),
      timeNs: new Float64Array(rows),
      messages: this.hasMessages ? allocateMessages(rows) : undefined,
      bookOrigin: { file, lines: new Uint32Array(rows) },
    };
  }
}

/** How a layout of updates makes its pieces. */
export function rebuilt(
  updates: Updates,
  { depth = REBUILT_LEVELS }: ReadOptions,
): Pick<Layout, "updates" | "toPieces"> {
  return {
    updates,
    async *toPieces(batches, reading, start) {
      const feed = updates.feed(depth, reading);
      if (start) feed.restore(start);
      for await (const batch of batches) {
        updates.decode(batch);
        for (let row = 0; row < batch.rows; ) {
          row = feed.applyRows(batch, batch.timeNs as Float64Array, row, batch.rows);
          if (feed.full) yield feed.take();
        }
      }
      feed.close();
      if (feed.rows > 0) yield feed.take();
    },
  };
}
