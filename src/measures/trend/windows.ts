import {
  ASK_PRICE,
  ASK_SIZE,
  BID_PRICE,
  BID_SIZE,
  LEVEL_WIDTH,
  midPrice,
  type Sequence,
} from "../../market/sequence.js";
import { median } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import type { Rollout } from "../held-out/pieces.js";

export const WINDOW_ROWS = 100;
export const HORIZONS = [10, 20, 30, 50, 100];
/** Down, stationary, up. */
export const CLASSES = 3;
export const SPAN_ROWS = WINDOW_ROWS + HORIZONS[HORIZONS.length - 1];
/** The relative move up to which the mid counts as stationary. */
const THRESHOLD = 1e-6;
/** No input goes beyond this. An empty level's price stands there. */
const LIMIT = 5;
const SCALE_SAMPLE = 2000;
export const MOST_LEVELS = 10;
/**
 * [age, level]: 1/(age·√level), each from 1. The first layer could undo this, but it starts the network on the recent
 * rows near the touch; with 4,000 equal inputs and one day of data it learns little more than noise.
 */
const WEIGHTS = Float64Array.from(
  { length: WINDOW_ROWS * MOST_LEVELS },
  (_, i) => 1 / ((Math.floor(i / MOST_LEVELS) + 1) * Math.sqrt((i % MOST_LEVELS) + 1)),
);

/** The 100 rows up to and including `row`, with a class for each horizon. */
export interface Example {
  sequence: Sequence;
  row: number;
  labels: number[];
}

/** What inputs are measured in. */
export interface Scale {
  levels: number;
  price: number;
  size: number;
}

/** The sign of the mean of the next k mids against the present one; undefined where a mid is missing. */
export function labelsAt(sequence: Sequence, row: number): number[] | undefined {
  const mid = midPrice(sequence, row);
  let total = 0;
  let ahead = 0;
  const labels = HORIZONS.map((horizon) => {
    while (ahead < horizon) total += midPrice(sequence, row + ++ahead) - mid;
    return Math.abs(total / horizon) > THRESHOLD * Math.abs(mid) ? 1 + Math.sign(total) : 1;
  });
  return Number.isFinite(total) ? labels : undefined;
}

/** Every labelled window within a piece or, of more than about `most`, a random sample. */
export function sampleWindows(pieces: readonly Rollout[], most: number, random: Random): Example[] {
  const share = most / pieces.reduce((count, { sequence }) => count + Math.max(0, sequence.rows - SPAN_ROWS + 1), 0);
  const windows: Example[] = [];
  for (const { sequence } of pieces) {
    for (let first = 0; first + SPAN_ROWS <= sequence.rows; first++) {
      const row = first + WINDOW_ROWS - 1;
      const labels = random.uniform() < share && labelsAt(sequence, row);
      if (labels) windows.push({ sequence, row, labels });
    }
  }
  return windows;
}

/** The median distance of a level's price from the mid, and the median size, in the windows' last rows. */
export function scaleOf(windows: readonly Example[], levels: number): Scale {
  const distances: number[] = [];
  const sizes: number[] = [];
  for (let i = 0; i < windows.length; i += Math.ceil(windows.length / SCALE_SAMPLE)) {
    const { sequence, row } = windows[i];
    const first = row * sequence.levels * LEVEL_WIDTH;
    for (let at = first; at < first + levels * LEVEL_WIDTH; at += BID_PRICE - ASK_PRICE) {
      if (Number.isNaN(sequence.book[at])) continue;
      distances.push(Math.abs(sequence.book[at] - midPrice(sequence, row)));
      sizes.push(sequence.book[at + 1]);
    }
  }
  return { levels, price: median(distances) || 1, size: median(sizes) || 1 };
}

function clip(value: number, missing: number): number {
  if (value >= -LIMIT) return Math.min(value, LIMIT);
  return value < -LIMIT ? -LIMIT : missing;
}

/** [WINDOW_ROWS, levels, 4]: prices from the last row's mid and square roots of sizes, each near 0 for a typical level. */
export function writeWindow({ sequence, row }: Example, { levels, price, size }: Scale, into: Float32Array): void {
  const { book } = sequence;
  const mid = midPrice(sequence, row);
  const perPrice = 1 / price;
  const perSize = 1 / size;
  for (let from = row - WINDOW_ROWS + 1, to = 0; from <= row; from++) {
    for (let at = from * sequence.levels * LEVEL_WIDTH, level = 0; level < levels; level++, at += LEVEL_WIDTH) {
      const weight = WEIGHTS[(row - from) * MOST_LEVELS + level];
      into[to++] = weight * clip((book[at + ASK_PRICE] - mid) * perPrice - 1, LIMIT);
      into[to++] = weight * clip(Math.sqrt(book[at + ASK_SIZE] * perSize) - 1, -1);
      into[to++] = weight * clip((book[at + BID_PRICE] - mid) * perPrice + 1, -LIMIT);
      into[to++] = weight * clip(Math.sqrt(book[at + BID_SIZE] * perSize) - 1, -1);
    }
  }
}
