// Shifts of every price of a row by σ·ε·δ(t), with a new path δ for each window (LOB-ID, equations 4 to 7).
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH, type Sequence } from "../../market/sequence.js";
import { WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import { deviation, mean } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import type { Distort } from "../distortions.js";

const PRICE_STEP = BID_PRICE - ASK_PRICE;
const SAMPLED_EVERY = 16;

/** σ: the standard deviation of a price column, averaged over the columns. NaN without two prices in any. */
export function priceDeviation(sequences: readonly Sequence[]): number {
  const width = sequences[0].levels * LEVEL_WIDTH;
  const deviations: number[] = [];
  for (let column = ASK_PRICE; column < width; column += PRICE_STEP) {
    const prices: number[] = [];
    for (const { book } of sequences) {
      for (let at = column; at < book.length; at += SAMPLED_EVERY * width) {
        if (Number.isFinite(book[at])) prices.push(book[at]);
      }
    }
    if (prices.length > 1) deviations.push(deviation(prices));
  }
  return mean(deviations);
}

/**
 * Later windows of a block go on from where the one before ended, so that no seam gives them away. Shifts are rounded
 * to whole ticks at a random threshold for each block, which keeps prices on the grid and small shifts unbiased.
 */
function shiftAlong(drawPath: (random: Random) => Float64Array): Distort {
  return (blocks, strength, { priceDeviation, random, offGrid }) =>
    blocks.map((block) => {
      const width = block.levels * LEVEL_WIDTH;
      const book = block.book.slice();
      const messages = block.messages && { ...block.messages, price: block.messages.price.slice() };
      const threshold = random.uniform();
      let end: number | undefined;
      for (let start = 0; start < block.rows; start += WINDOW_ROWS) {
        const path = drawPath(random);
        const carried = end === undefined ? 0 : end - path[0];
        for (let row = start; row < Math.min(start + WINDOW_ROWS, block.rows); row++) {
          end = carried + path[row - start];
          const shift = strength * priceDeviation * end;
          const ticks = offGrid ? shift : Math.floor(shift + threshold);
          for (let at = row * width + ASK_PRICE; at < (row + 1) * width; at += PRICE_STEP) book[at] += ticks;
          if (messages) messages.price[row] += ticks;
        }
      }
      return { ...block, book, messages };
    });
}

function pathOf(value: (step: number) => number): Float64Array {
  return new Float64Array(WINDOW_ROWS).map((_, step) => value(step));
}

function randomSign(random: Random): number {
  return 2 * random.integer(2) - 1;
}

/** δ(t) = s·(2t/(T − 1) − 1) */
export const trend = shiftAlong((random) => {
  const sign = randomSign(random);
  return pathOf((step) => sign * ((2 * step) / (WINDOW_ROWS - 1) - 1));
});

/** A Gaussian walk with mean 0 and variance 1 within the window. */
export const randomWalk = shiftAlong((random) => {
  const walk = pathOf(() => random.normal());
  for (let step = 1; step < WINDOW_ROWS; step++) walk[step] += walk[step - 1];
  const [centre, scale] = [mean(walk), deviation(walk)];
  return walk.map((value) => (value - centre) / scale);
});

/** δ(t) = s·[t ≥ τ], with τ in the middle half of the window. */
export const jump = shiftAlong((random) => {
  const sign = randomSign(random);
  const at = WINDOW_ROWS / 4 + random.integer(WINDOW_ROWS / 2);
  return pathOf((step) => (step >= at ? sign : 0));
});
