import { randomBytes } from "node:crypto";
import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { onExit } from "signal-exit";
import { ASK_PRICE, LEVEL_WIDTH, type Messages, NS_PER_SECOND, type Sequence } from "../market/sequence.js";

export interface LobsterFiles {
  /** Not written for books without messages. */
  messageFile: string;
  bookFile: string;
}

const EMPTY_ASK = 9_999_999_999;
const NOT_AVAILABLE = -9999;
const [COMMA, NEWLINE, MINUS, POINT, ZERO] = Buffer.from(",\n-.0");
const BUFFER_BYTES = 1 << 16;
/** More than any number with its separator needs. */
const FIELD_BYTES = 40;

/**
 * Writes consecutive pieces of one sequence as a LOBSTER pair, in the prices' own unit, and returns the number of rows.
 * The files replace any of their names, and only once all pieces are written. Books without messages make the book file
 * alone; if they have times, it gets a header and a first column of seconds, so that nothing is lost.
 */
export async function writeLobster(
  pieces: Iterable<Sequence> | AsyncIterable<Sequence>,
  { messageFile, bookFile }: LobsterFiles,
): Promise<number> {
  let books: NumberFile | undefined;
  let messages: NumberFile | undefined;
  let rows = 0;
  try {
    for await (const piece of pieces) {
      // Pieces may come without any waiting, and a Ctrl-C is heard only between turns of the event loop.
      await setImmediate();
      const bookTimes = piece.messages ? undefined : piece.timeNs;
      books ??= new NumberFile(bookFile, bookTimes && header(piece.levels));
      writeBooks(books, piece, bookTimes);
      if (piece.messages && piece.timeNs) {
        messages ??= new NumberFile(messageFile);
        writeMessages(messages, piece.messages, piece.timeNs);
      }
      rows += piece.rows;
    }
    for (const file of [books, messages]) file?.flush();
    for (const file of [books, messages]) file?.publish();
    return rows;
  } finally {
    for (const file of [books, messages]) file?.discard();
  }
}

function header(levels: number): string {
  const level = (_: unknown, i: number): string =>
    "ask_price_#,ask_size_#,bid_price_#,bid_size_#".replaceAll("#", `${i + 1}`);
  return `time,${Array.from({ length: levels }, level).join(",")}\n`;
}

function writeBooks(file: NumberFile, { rows, levels, book }: Sequence, timeNs: Float64Array | undefined): void {
  const width = levels * LEVEL_WIDTH;
  for (let row = 0; row < rows; row++) {
    if (timeNs) file.seconds(timeNs[row]);
    for (let column = 0, at = row * width; column < width; column += 2, at += 2) {
      const price = book[at];
      if (Number.isNaN(price)) file.number(column % LEVEL_WIDTH === ASK_PRICE ? EMPTY_ASK : -EMPTY_ASK);
      else file.number(price);
      file.number(book[at + 1]);
    }
    file.endLine();
  }
}

function writeMessages(file: NumberFile, messages: Messages, timeNs: Float64Array): void {
  for (let row = 0; row < timeNs.length; row++) {
    file.seconds(timeNs[row]);
    file.number(messages.type[row]);
    file.number(messages.orderId[row]);
    file.number(messages.size[row]);
    file.number(messages.price[row]);
    file.number(messages.direction[row]);
    file.endLine();
  }
}

/** Comma-separated numbers, formatted straight into bytes, in a hidden file that takes its name on `publish`. */
class NumberFile {
  readonly #path: string;
  readonly #draft: string;
  readonly #bytes = Buffer.allocUnsafe(BUFFER_BYTES);
  #descriptor: number | undefined;
  #at = 0;
  readonly #stopWatching: () => void;

  constructor(path: string, header?: string) {
    this.#path = path;
    this.#draft = join(dirname(path), `.${basename(path)}.${randomBytes(4).toString("hex")}.tmp`);
    this.#stopWatching = onExit(() => rmSync(this.#draft, { force: true }));
    this.#descriptor = openSync(this.#draft, "wx");
    if (header) writeFileSync(this.#descriptor, header);
  }

  number(value: number): void {
    if (this.#at > BUFFER_BYTES - FIELD_BYTES) this.flush();
    const whole = value | 0;
    if (whole === value && whole >= 0) this.#digits(whole, digitCount(whole));
    else this.#unusual(Number.isNaN(value) ? NOT_AVAILABLE : value);
    this.#bytes[this.#at++] = COMMA;
  }

  /** Nine decimals, from the whole nanoseconds, since dividing first would round them. */
  seconds(timeNs: number): void {
    const ns = Math.round(timeNs);
    if (!(ns >= 0)) {
      this.number(ns / NS_PER_SECOND);
      return;
    }
    const fraction = ns % NS_PER_SECOND;
    this.number(Math.round((ns - fraction) / NS_PER_SECOND));
    this.#bytes[this.#at - 1] = POINT;
    this.#digits(fraction | 0, 9);
    this.#bytes[this.#at++] = COMMA;
  }

  endLine(): void {
    this.#bytes[this.#at - 1] = NEWLINE;
  }

  flush(): void {
    if (this.#descriptor !== undefined) writeFileSync(this.#descriptor, this.#bytes.subarray(0, this.#at));
    this.#at = 0;
  }

  publish(): void {
    this.#stopWatching();
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    try {
      renameSync(this.#draft, this.#path);
    } catch (error) {
      rmSync(this.#draft);
      throw error;
    }
  }

  /** Removes the draft of a file that was not published. */
  discard(): void {
    this.#stopWatching();
    if (this.#descriptor === undefined) return;
    closeSync(this.#descriptor);
    rmSync(this.#draft);
  }

  #unusual(value: number): void {
    if (!Number.isSafeInteger(value)) {
      this.#at += this.#bytes.write(String(value), this.#at, "latin1");
      return;
    }
    if (value < 0) this.#bytes[this.#at++] = MINUS;
    const low = Math.abs(value) % 1e9;
    const high = Math.round((Math.abs(value) - low) / 1e9);
    if (high > 0) this.#digits(high | 0, digitCount(high));
    this.#digits(low | 0, high > 0 ? 9 : digitCount(low));
  }

  #digits(value: number, count: number): void {
    const bytes = this.#bytes;
    const start = this.#at;
    let rest = value;
    for (let at = start + count - 1; at >= start; at--) {
      const next = (rest / 10) | 0;
      bytes[at] = ZERO + rest - next * 10;
      rest = next;
    }
    this.#at = start + count;
  }
}

function digitCount(value: number): number {
  let count = 1;
  for (let limit = 10; value >= limit; limit *= 10) count++;
  return count;
}
