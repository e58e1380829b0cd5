import { ASK_PRICE, BID_PRICE, type Chunk, LEVEL_WIDTH } from "../../market/sequence.js";

/** The hash forgets a book after this many changes, and one hash in as many is kept. */
const STRETCH = 16;

/**
 * Hashes of stretches of 16 successive books of one sequence, with prices taken from the best quote, so that neither a
 * shift in price or time nor a repeated row hides a copy. The content decides which are kept, so any excerpt keeps the same.
 */
export class Fingerprinter {
  readonly #kept: number[] = [];
  #hash = 0;
  #changes = 0;
  #previous = 0;

  add({ book, levels, lead, rows }: Chunk): void {
    const width = levels * LEVEL_WIDTH;
    for (let start = lead * width; start < rows * width; start += width) {
      const anchor = book[start + BID_PRICE] || book[start + ASK_PRICE];
      let state = 0;
      // Cells alternate between price and size. An empty level's price counts as 0, and a size to a thousandth.
      for (let at = start; at < start + width; at += 2) {
        const level = Math.imul((book[at] - anchor) | 0, 0x27d4eb2f) + ((book[at + 1] * 1024) | 0);
        state = (Math.imul(state, 0x01000193) + level) | 0;
      }
      if (state === this.#previous) continue;
      this.#previous = state;
      this.#hash = ((this.#hash << (32 / STRETCH)) + Math.imul(state ^ (state >>> 13), 0x85ebca6b)) | 0;
      const chosen = Math.imul(this.#hash, 0x9e3779b1) >>> 0 < 2 ** 32 / STRETCH;
      if (++this.#changes >= STRETCH && chosen) this.#kept.push(this.#hash);
    }
  }

  finish(): Int32Array {
    return Int32Array.from(this.#kept);
  }
}

/** The share of the generated fingerprints that are real ones too; null if there are none. Both are ascending. */
export function sharedFingerprints(real: Int32Array, generated: Int32Array): number | null {
  let found = 0;
  for (let g = 0, r = 0; g < generated.length; g++) {
    while (r < real.length && real[r] < generated[g]) r++;
    if (real[r] === generated[g]) found++;
  }
  return generated.length > 0 ? found / generated.length : null;
}
