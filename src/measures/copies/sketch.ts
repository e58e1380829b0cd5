// Finds replays whose sizes or prices were lightly noised, as audio fingerprinting finds a tune (Haitsma and Kalker 2002):
// each row becomes 32 bits that noise rarely flips, and stretches of generated rows are sought among all the real ones.
import { ASK_SIZE, type Chunk, LEVEL_WIDTH } from "../../market/sequence.js";
import { evenlySpread } from "../../stats/arrays.js";

const BITS = 32;
const MOST_SIZES = 20;
const PROBES = 24;
const PROBE_ROWS = [100, 200] as const;
/** A probe matches where it fits with at most this share of the errors that it has when slid by a quarter of its length. */
const MOST_ERRORS = 0.55;
/** Books that change fewer of their bits than this over such a slide say too little. */
const LEAST_CHANGE = 0.04;
/** Rows are tried in steps of this prime, so that the first few say much about the whole. */
const LEAP = 61;

const DITHERS = Int32Array.from({ length: BITS }, (_, bit) => Math.floor(((bit * 0.6180339887) % 1) * 2 ** 24));

/** A bit is the parity of ⌊log₄ size + dither⌋ for one size of the row. The bits of a float32 serve as the logarithm. */
export function sketchRows({ book, levels, lead, rows }: Chunk): Int32Array {
  const count = Math.min(2 * levels, MOST_SIZES);
  const sizes = new Float32Array(count);
  const logs = new Int32Array(sizes.buffer);
  const sketch = new Int32Array(rows - lead);
  for (let row = lead; row < rows; row++) {
    for (let i = 0, at = row * levels * LEVEL_WIDTH + ASK_SIZE; i < count; i++, at += 2) sizes[i] = book[at];
    let bits = 0;
    for (let bit = 0, i = 0; bit < BITS; bit++, i = i + 1 === count ? 0 : i + 1) {
      bits = (bits << 1) | (((logs[i] + DITHERS[bit]) >> 24) & 1);
    }
    sketch[row - lead] = bits;
  }
  return sketch;
}

function setBits(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The share of bits that differ, with `b` slid `slide` rows ahead. */
function errorRate(a: Int32Array, b: Int32Array, slide: number): number {
  let errors = 0;
  for (let row = slide; row < a.length; row++) errors += setBits(a[row - slide] ^ b[row]);
  return errors / (BITS * (a.length - slide));
}

/** Where the probe fits `source` best, of the places with an error rate below `limit`; −1 for none. */
function bestPlace(probe: Int32Array, source: Int32Array, limit: number): number {
  const order = Int32Array.from(probe, (_, i) => (i * LEAP) % probe.length);
  let allowed = Math.ceil(limit * BITS * 16);
  let best = -1;
  for (let place = 0; place + probe.length <= source.length && allowed > 0; place++) {
    // In sixteenths of a bit: what is left of a budget that grows with each row, and starts with a little in hand.
    let left = 2 * allowed + 32;
    let tried = 0;
    for (; tried < probe.length && left >= 0; tried++) {
      left += allowed - 16 * setBits(probe[order[tried]] ^ source[place + order[tried]]);
    }
    if (left < 2 * allowed + 32) continue;
    best = place;
    allowed -= Math.ceil((left - 2 * allowed - 32) / tried);
  }
  return best;
}

/** A slow book fits its neighbours well too. Only a replay fits far better in step than out of step. */
function isReplayed(probe: Int32Array, source: Int32Array): boolean {
  const slide = probe.length >> 2;
  const place = bestPlace(probe, source, MOST_ERRORS * errorRate(probe, probe, slide));
  if (place < 0) return false;
  const match = source.subarray(place, place + probe.length);
  const slid = Math.min(errorRate(probe, match, slide), errorRate(match, probe, slide));
  return slid >= LEAST_CHANGE && errorRate(probe, match, 0) <= MOST_ERRORS * slid;
}

/** The share of probes from the generated sequences that replay one of the sources; null if none is long enough. */
export function replayedShare(
  sources: readonly Int32Array[],
  generated: Int32Array,
  lengths: readonly number[],
): number | null {
  const [shortest, longest] = PROBE_ROWS;
  const stretches: [number, number][] = [];
  let start = 0;
  for (const rows of lengths) {
    const length = Math.min(rows, longest);
    for (let from = 0; length >= shortest && from + length <= rows; from += length)
      stretches.push([start + from, start + from + length]);
    start += rows;
  }
  const probes = evenlySpread(stretches, PROBES).map(([from, to]) => generated.subarray(from, to));
  const lively = probes.filter((probe) => errorRate(probe, probe, probe.length >> 2) >= LEAST_CHANGE);
  const found = lively.filter((probe) => sources.some((source) => isReplayed(probe, source))).length;
  return probes.length > 0 ? found / Math.max(lively.length, probes.length / 2) : null;
}
