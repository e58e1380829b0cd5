import { InputError } from "../common/input-error.js";
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH, type Sequence } from "./sequence.js";

/** A tick must fit this share of the prices, so that a few odd ones do not shrink it. */
const SHARE_ON_GRID = 0.99;
const FLOAT32_EPSILON = 2 ** -23;

/**
 * `price` in ticks: a whole number if it lies on the grid but for rounding. Decimal prices often passed through
 * float32, so they get that much room; whole ones are exact.
 */
function inTicks(price: number, tick: number): number {
  const ticks = price / tick;
  const nearest = Math.floor(ticks + 0.5);
  if (ticks === nearest) return ticks;
  const room = Number.isInteger(price) ? 1e-6 : Math.min(0.1, Math.max(1e-6, Math.abs(ticks) * FLOAT32_EPSILON));
  return Math.abs(ticks - nearest) <= room ? nearest : ticks;
}

/** The distinct prices in the books, ascending. */
export function distinctPrices(sequences: readonly Sequence[]): Float64Array {
  const prices = new Set<number>();
  for (const { book, levels } of sequences) {
    const width = levels * LEVEL_WIDTH;
    for (let at = ASK_PRICE; at < book.length; at += BID_PRICE - ASK_PRICE) {
      if (!Number.isNaN(book[at]) && (at < width || book[at] !== book[at - width])) prices.add(book[at]);
    }
  }
  return Float64Array.from(prices).sort();
}

/**
 * The widest usual step (1, 2, 2.5 or 5 times a power of ten, a power of a half, or the commonest gap) on whose grid the
 * books' prices lie. Where no grid fits, the median gap between prices; undefined for fewer than two prices.
 */
export function inferTick(sequences: readonly Sequence[]): number | undefined {
  const prices = distinctPrices(sequences);
  if (prices.length < 2) return undefined;
  const gaps = prices.subarray(1).map((price, i) => price - prices[i]);
  const medianGap = gaps.sort()[gaps.length >> 1];
  const candidates = [Number(medianGap.toPrecision(6))];
  const magnitude = Math.ceil(Math.log10(medianGap));
  for (let power = magnitude; power >= magnitude - 4; power--) {
    for (const digits of [1, 2, 2.5, 5]) candidates.push(Number(`${digits}e${power}`));
  }
  for (let halvings = 3; halvings <= 8; halvings++) candidates.push(2 ** -halvings);
  const fits = (tick: number): boolean =>
    prices.filter((price) => Number.isInteger(inTicks(price, tick))).length >= SHARE_ON_GRID * prices.length;
  return candidates.sort((a, b) => b - a).find(fits) ?? medianGap;
}

function bookInTicks(book: Float64Array, fromWidth: number, width: number, tick: number): Float64Array {
  const converted = new Float64Array((book.length / fromWidth) * width);
  for (let start = 0, to = 0; start < book.length; start += fromWidth) {
    for (let from = start; from < start + width; from += 2, to += 2) {
      converted[to] = inTicks(book[from], tick);
      converted[to + 1] = book[from + 1];
    }
  }
  return converted;
}

function pricesInTicks(prices: Float64Array, tick: number): Float64Array {
  const converted = new Float64Array(prices.length);
  for (let row = 0; row < prices.length; row++) converted[row] = inTicks(prices[row], tick);
  return converted;
}

/** A copy of the first `levels` levels with every price in ticks, so that equal spreads are equal numbers in any unit. */
export function toTicks(sequence: Sequence, tick: number, levels: number = sequence.levels): Sequence {
  const { messages } = sequence;
  const book = bookInTicks(sequence.book, sequence.levels * LEVEL_WIDTH, levels * LEVEL_WIDTH, tick);
  if (!messages) return { ...sequence, levels, book };
  return { ...sequence, levels, book, messages: { ...messages, price: pricesInTicks(messages.price, tick) } };
}

export function requireTick(tick: number | undefined, name: string): number {
  if (tick !== undefined) return tick;
  throw new InputError(`${name} has too few prices to infer the tick from. Give it with --tick.`);
}
