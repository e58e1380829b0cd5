import { LF } from "./blocks.js";

const ONES = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;

/** The place of the first byte that is not 0 in a little-endian word. */
function firstByte(word: number): number {
  return (31 - Math.clz32(word & -word)) >> 3;
}

/** Sets the high bit of the first byte that is 0, and of none before it. */
function markZero(word: number): number {
  return (word - ONES) & ~word & HIGH_BITS;
}

/** Searches and compares the bytes of a block four at a time. */
export class Words {
  readonly #view: DataView;
  /** The last place at which a whole word starts. */
  readonly #last: number;

  constructor(readonly bytes: Buffer) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#last = (bytes.length - 4) | 0;
  }

  /** The place of the next `delimiter` or line feed. */
  find(from: number, delimiter: number): number {
    const view = this.#view;
    const delimiters = Math.imul(delimiter, ONES);
    let at = from;
    for (const last = this.#last; at <= last; at += 4) {
      const word = view.getInt32(at, true);
      const found = markZero(word ^ delimiters) | markZero(word ^ (LF * ONES));
      if (found !== 0) return at + firstByte(found);
    }
    while (this.bytes[at] !== delimiter && this.bytes[at] !== LF) at++;
    return at;
  }

  /** How many bytes from `from` on repeat those from `earlier` on. It may stop at `most`, or in the block's last word. */
  shared(from: number, earlier: number, most: number): number {
    const view = this.#view;
    const end = Math.min(most, this.#last - from);
    let length = 0;
    for (; length < end; length += 4) {
      const difference = view.getInt32(from + length, true) ^ view.getInt32(earlier + length, true);
      if (difference !== 0) return length + firstByte(difference);
    }
    return length;
  }
}
