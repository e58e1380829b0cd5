import { randomBytes } from "node:crypto";
import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { onExit } from "signal-exit";
import { NS_PER_SECOND } from "../market/sequence.js";
import { NOT_AVAILABLE } from "./markers.js";

const [COMMA, NEWLINE, MINUS, POINT, ZERO] = Buffer.from(",\n-.0");
const BUFFER_BYTES = 1 << 17;
/** More than any number with its separator needs. */
const FIELD_BYTES = 40;

/** By number below 10,000: its four digits as a little-endian word, and how many are left without leading zeros. */
const DIGITS = new Int32Array(10_000);
const LENGTHS = new Uint8Array(10_000).fill(4).fill(3, 0, 1000).fill(2, 0, 100).fill(1, 0, 10);
DIGITS[0] = ZERO * 0x01010101;
for (let value = 1; value < DIGITS.length; value++)
  DIGITS[value] = (DIGITS[(value / 10) | 0] >>> 8) | ((ZERO + (value % 10)) << 24);

/** Writes a whole number below 10^8, and returns the place after it. Up to three bytes past that are overwritten. */
function putShort(view: DataView, at: number, value: number): number {
  const high = (value / 10_000) | 0;
  const first = high > 0 ? high : value;
  const length = LENGTHS[first];
  view.setInt32(at, DIGITS[first] >> (32 - 8 * length), true);
  if (high === 0) return at + length;
  view.setInt32(at + length, DIGITS[value - high * 10_000], true);
  return at + length + 4;
}

function putEight(view: DataView, at: number, value: number): number {
  const high = (value / 10_000) | 0;
  view.setInt32(at, DIGITS[high], true);
  view.setInt32(at + 4, DIGITS[value - high * 10_000], true);
  return at + 8;
}

/** Comma-separated numbers, formatted straight into bytes, in a hidden file that takes its name on `publish`. */
export class NumberFile {
  readonly #path: string;
  readonly #draft: string;
  readonly #bytes = Buffer.allocUnsafe(BUFFER_BYTES);
  readonly #view = new DataView(this.#bytes.buffer, this.#bytes.byteOffset, BUFFER_BYTES);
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

  /** `blanks` has what to write for NaN in each of four columns on end. */
  numbers(values: Float64Array, from: number, count: number, blanks: Float64Array): void {
    const view = this.#view;
    let at = this.#at;
    for (let i = 0; i < count; i++) {
      const value = values[from + i];
      const whole = value | 0;
      if (whole === value && whole >= 0 && whole < 1e8 && at <= BUFFER_BYTES - FIELD_BYTES) {
        at = putShort(view, at, whole);
        view.setUint8(at++, COMMA);
      } else {
        this.#at = at;
        at = this.#number(Number.isNaN(value) ? blanks[i & 3] : value);
      }
    }
    this.#at = at;
  }

  /** Nine decimals, from the whole nanoseconds, since dividing first would round them. */
  seconds(timeNs: number): void {
    const ns = Math.round(timeNs);
    if (!(ns >= 0)) {
      this.#at = this.#number(Number.isNaN(ns) ? NOT_AVAILABLE : ns / NS_PER_SECOND);
      return;
    }
    const fraction = (ns % NS_PER_SECOND) | 0;
    const at = this.#number(Math.round((ns - fraction) / NS_PER_SECOND));
    this.#bytes[at - 1] = POINT;
    this.#bytes[at] = ZERO + ((fraction / 1e8) | 0);
    this.#at = putEight(this.#view, at + 1, fraction % 1e8) + 1;
    this.#bytes[this.#at - 1] = COMMA;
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

  /** Writes any number and its comma, and returns the place after them. */
  #number(value: number): number {
    if (this.#at > BUFFER_BYTES - FIELD_BYTES) this.flush();
    const [bytes, view] = [this.#bytes, this.#view];
    let at = this.#at;
    if (Number.isSafeInteger(value)) {
      if (value < 0) bytes[at++] = MINUS;
      const high = Math.floor(Math.abs(value) / 1e8);
      const low = (Math.abs(value) - high * 1e8) | 0;
      at = high > 0 ? putEight(view, putShort(view, at, high | 0), low) : putShort(view, at, low);
    } else at += bytes.write(String(value), at, "latin1");
    bytes[at] = COMMA;
    return at + 1;
  }
}
