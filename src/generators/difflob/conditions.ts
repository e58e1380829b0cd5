// What the network is told about a window, as the inputs of one batch.
import type { Values } from "../../nn/tensor.js";
import type { Books } from "./books.js";
import { CHANNELS, cellsOf, encodeFrame, type Scales, STATE_CHANNELS } from "./frames.js";
import { depthRegimes, priceRegimes } from "./regimes.js";

/** Normal scores of what is known of the future window. What is left out is unknown. */
export interface Outlook {
  trend?: number;
  volatility?: number;
  /** One for each row; the last stands for any that are missing. */
  liquidity?: ArrayLike<number>;
  imbalance?: ArrayLike<number>;
  time?: ArrayLike<number>;
}

export interface Past {
  /** The latest frames, oldest first: at least one, and at most a window. */
  frames: Float32Array;
  /** The running mean of the frames' prices and sizes. */
  usual: Float32Array;
}

/** Trend, volatility and the past, with a flag for each that is known; and the same for the three series. */
export const GLOBALS = 5;
export const SERIES = 6;
/** The running mean forgets over this many rows. */
const MEMORY_ROWS = 256;

/** Takes the frame of row `row`, counted from 0, into the running mean. */
export function remember(usual: Float32Array, frame: Float32Array, row: number): void {
  const rate = 1 / Math.min(row + 1, MEMORY_ROWS);
  for (let i = 0; i < usual.length; i++) usual[i] += rate * (frame[i] - usual[i]);
}

/** The frames of all rows, and the running mean after each. */
export function encodeBooks(
  books: Books,
  scales: Scales,
  levels: number,
): { frames: Float32Array; means: Float32Array } {
  const [width, stateWidth] = [CHANNELS * cellsOf(levels), STATE_CHANNELS * cellsOf(levels)];
  const [frames, means] = [width, stateWidth].map((each) => new Float32Array(books.rows * each));
  const usual = new Float32Array(stateWidth);
  for (let row = 0; row < books.rows; row++) {
    const [frame, before] = [frames.subarray(row * width, (row + 1) * width), Math.max(0, row - 1)];
    encodeFrame(scales, books.at(before), books.at(row), books.timeNs[row] - books.timeNs[before] || 0, frame);
    remember(usual, frame, row);
    means.set(usual, row * stateWidth);
  }
  return { frames, means };
}

/** All that can be known of rows `from` up to `to`, where `from` is at least 1. */
export function outlookOf(books: Books, from: number, to: number, scales: Scales): Required<Outlook> {
  const { trend, volatility } = priceRegimes(books, from, to);
  const depths = Array.from({ length: to - from }, (_, i) => depthRegimes(books.at(from + i)));
  return {
    trend: scales.trend.score(trend),
    volatility: scales.volatility.score(volatility),
    liquidity: depths.map(({ liquidity }) => scales.liquidity.score(liquidity)),
    imbalance: depths.map(({ imbalance }) => scales.imbalance.score(imbalance)),
    time: books.timeNs.subarray(from, to).map((timeNs) => scales.timeNs.score(timeNs)),
  };
}

/** The inputs `past` [B, T, frame], newest first, `usual` [B, state], `globals` [B, GLOBALS] and `series` [B, SERIES, T]. */
export function conditionInputs(
  items: readonly { past?: Past; outlook: Outlook }[],
  levels: number,
  window: number,
): Values {
  const [width, stateWidth] = [CHANNELS * cellsOf(levels), STATE_CHANNELS * cellsOf(levels)];
  const [past, usual, globals, series] = [window * width, stateWidth, GLOBALS, SERIES * window].map(
    (each) => new Float32Array(items.length * each),
  );
  items.forEach(({ past: known, outlook: { trend, volatility, liquidity, imbalance, time } }, item) => {
    globals.set(
      [trend ?? 0, volatility ?? 0, ...[trend, volatility, known].map((value) => Number(value !== undefined))],
      item * GLOBALS,
    );
    [liquidity, imbalance, time].forEach((values, i) => {
      if (!values) return;
      const at = (item * SERIES + 2 * i) * window;
      for (let t = 0; t < window; t++) series[at + t] = values[Math.min(t, values.length - 1)];
      series.fill(1, at + window, at + 2 * window);
    });
    if (!known) return;
    usual.set(known.usual, item * stateWidth);
    for (let age = 0; age < window; age++) {
      const from = Math.max(0, known.frames.length - (age + 1) * width);
      past.set(known.frames.subarray(from, from + width), (item * window + age) * width);
    }
  });
  return { past, usual, globals, series };
}
