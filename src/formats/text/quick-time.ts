import type { TimeUnit } from "../dataset.js";
import { PLACES } from "../times.js";

const POINT = 46;
const ZERO = 48;
const NANO_DIGITS = 9;
const SCALES = Int32Array.from({ length: NANO_DIGITS + 1 }, (_, digits) => 10 ** (NANO_DIGITS - digits));
/** Up to the minutes; the seconds; and whatever follows their fraction. */
const AROUND_SECONDS = /^(.*?\d:\d\d:)(\d\d)(?:\.\d+)?(?![\d,:])(.*)$/s;

function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

/**
 * Reads times from their bytes: plain numbers, and text in any spelling that differs from the last fully parsed time
 * in its seconds alone.
 */
export class QuickTime {
  /** The digits before a number's point that are fractions of a second. */
  readonly #subsecond: number;
  readonly #numeric: boolean;
  /** The last parsed text: where its two outer parts lie, and the time at which its minute starts. */
  #before = 0;
  #beforeLength = 0;
  #after = 0;
  #afterLength = 0;
  #minute = 0;

  constructor(
    readonly bytes: Buffer,
    unit: TimeUnit,
    readonly values: Float64Array,
    /** From a row's seconds in `values` to its nanoseconds. */
    readonly nanosOffset: number,
  ) {
    this.#subsecond = NANO_DIGITS - PLACES[unit];
    this.#numeric = !unit.startsWith("hh");
  }

  /** Writes seconds and nanoseconds at `slot` and returns where it stopped. They hold only if the cell ends there. */
  read(from: number, slot: number): number {
    if (this.#beforeLength === 0) return this.#numeric ? this.#decimal(from, this.#subsecond, slot) : from;
    if (!this.#repeats(from, this.#before, this.#beforeLength)) return from;
    const start = from + this.#beforeLength;
    const at = this.#decimal(start, 0, slot);
    if (at < start + 2 || this.values[slot] >= 60 || !this.#repeats(at, this.#after, this.#afterLength)) return from;
    this.values[slot] += this.#minute;
    return at + this.#afterLength;
  }

  /** Takes note of a cell that was parsed in full. */
  learn(from: number, to: number, seconds: number): void {
    const parts = AROUND_SECONDS.exec(this.bytes.toString("latin1", from, to));
    this.#beforeLength = parts?.[1].length ?? 0;
    if (!parts) return;
    this.#before = from;
    this.#afterLength = parts[3].length;
    this.#after = to - parts[3].length;
    this.#minute = seconds - Number(parts[2]);
  }

  #repeats(at: number, earlier: number, length: number): boolean {
    const { bytes } = this;
    for (let i = 0; i < length; i++) if (bytes[at + i] !== bytes[earlier + i]) return false;
    return true;
  }

  #decimal(from: number, subsecond: number, slot: number): number {
    const { bytes } = this;
    let end = from;
    while (isDigit(bytes[end])) end++;
    if (end - from <= subsecond) return from;
    let at = from;
    let seconds = 0;
    let nanos = 0;
    let digits = subsecond;
    for (; at < end - subsecond; at++) seconds = seconds * 10 + (bytes[at] - ZERO);
    for (; at < end; at++) nanos = nanos * 10 + (bytes[at] - ZERO);
    if (bytes[at] === POINT) {
      for (at++; digits < NANO_DIGITS && isDigit(bytes[at]); at++, digits++) nanos = nanos * 10 + (bytes[at] - ZERO);
      if (bytes[at] >= ZERO + 5 && isDigit(bytes[at])) nanos++;
      while (isDigit(bytes[at])) at++;
    }
    this.values[slot] = seconds;
    this.values[slot + this.nanosOffset] = nanos * SCALES[digits];
    return at;
  }
}
