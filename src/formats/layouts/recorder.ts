import { OrderBook } from "../../market/order-book.js";
import { NS_PER_SECOND, type Sequence } from "../../market/sequence.js";
import { Tape } from "../../market/tape.js";
import type { Reading } from "../dataset.js";
import { pieceRows } from "../limits.js";
import { type ProblemKind, report } from "../problems.js";
import { SECONDS_PER_DAY } from "../times.js";

/** A book that a feed of updates changes, and the states of it that belong to the day being read. */
export class Recorder {
  readonly book = new OrderBook();
  /** Of the update being applied. */
  timeNs = 0;
  line = 0;
  /** False while the opening state is applied. */
  recording = true;
  #tape: Tape;
  #lines: number[] = [];

  constructor(
    readonly file: string,
    readonly levels: number,
    readonly reading: Reading,
  ) {
    this.#tape = this.#newTape();
  }

  /** Call it after the book has changed. */
  record(type: number, orderId: number, size: number, price: number, direction: number): void {
    if (!this.#inDay()) return;
    this.#tape.record(this.timeNs, type, orderId, size, price, direction);
    this.#lines.push(this.line);
  }

  report(kind: ProblemKind): void {
    if (this.#inDay()) report(this.reading, kind, this.file, this.line);
  }

  /** One update makes a few rows, so a piece is handed over a little before its tape is full. */
  get full(): boolean {
    return this.#tape.rows >= this.#tape.capacity - 8;
  }

  /** The rows recorded so far, if any. */
  *take(): Generator<Sequence> {
    if (this.#tape.rows === 0) return;
    const piece = { ...this.#tape.take(), bookOrigin: { file: this.file, lines: Uint32Array.from(this.#lines) } };
    this.#tape = this.#newTape();
    this.#lines = [];
    yield piece;
  }

  #inDay(): boolean {
    return this.recording && !(this.timeNs < 0 || this.timeNs >= SECONDS_PER_DAY * NS_PER_SECOND);
  }

  #newTape(): Tape {
    return new Tape(this.book, this.levels, pieceRows(this.levels));
  }
}
