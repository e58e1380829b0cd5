import {
  ASK_PRICE,
  allocateMessages,
  BID_PRICE,
  CROSS_TRADE,
  HALT,
  LEVEL_WIDTH,
  LIMIT_ORDER,
  type Messages,
  type Origin,
  type Sequence,
} from "../market/sequence.js";
import type { Reading } from "./dataset.js";
import { isPriceMarker, NOT_AVAILABLE } from "./markers.js";
import { report } from "./problems.js";

export type MessageColumns = Record<keyof Messages, Float64Array>;

/** Messages from LOBSTER's columns. Direction 0 is a sell, as in LOBS5. A message that means nothing gets type 0. */
export function toMessages(columns: MessageColumns, reading: Reading, origin?: Origin): Messages {
  const rows = columns.type.length;
  const messages = allocateMessages(rows);
  for (let row = 0; row < rows; row++) {
    const type = columns.type[row];
    const direction = columns.direction[row];
    const id = columns.orderId[row];
    const size = columns.size[row];
    const price = columns.price[row];
    const sided = direction === 1 || direction === -1 || direction === 0 || type >= CROSS_TRADE;
    if (sided && type >= LIMIT_ORDER && type <= HALT && Number.isInteger(type)) messages.type[row] = type;
    else report(reading, "unknown-message", origin?.file, origin ? origin.lines[row] : row + 1);
    messages.direction[row] = direction === 1 ? 1 : -1;
    const coded = !reading.keepCodes && (type === CROSS_TRADE || type === HALT);
    messages.orderId[row] = id === NOT_AVAILABLE || coded ? Number.NaN : id;
    messages.size[row] = size === NOT_AVAILABLE || !Number.isFinite(size) ? Number.NaN : size;
    messages.price[row] = (type === HALT ? coded : isPriceMarker(price)) ? Number.NaN : price;
  }
  return messages;
}

const UNIT_SAMPLE = 15;
const UNIT_RATIOS = [1e-4, 1e-2, 1e2, 1e4];

/**
 * The factor that brings the messages' prices to the books' unit: DeepMarket and ABIDES write the two in different
 * ones. Undefined where the piece does not tell.
 */
export function messagePriceFactor({ book, levels, rows, messages }: Sequence): number | undefined {
  const ratios: number[] = [];
  for (let row = 0; messages && levels > 0 && row < rows && ratios.length < UNIT_SAMPLE; row++) {
    const at = row * levels * LEVEL_WIDTH;
    const ratio = (book[at + ASK_PRICE] || book[at + BID_PRICE]) / messages.price[row];
    if (ratio > 0 && messages.type[row] !== HALT) ratios.push(ratio);
  }
  if (ratios.length === 0) return undefined;
  const median = ratios.sort((a, b) => a - b)[ratios.length >> 1];
  return UNIT_RATIOS.find((ratio) => Math.abs(median / ratio - 1) < 0.25) ?? 1;
}

/** 203.52 × 10,000 is 2035200.0000000002 in doubles, and further off where the price has been a float32. */
export function scalePrice(price: number, factor: number): number {
  const scaled = price * factor;
  const whole = Math.round(scaled);
  if (Math.abs(scaled - whole) < 1e-6) return whole;
  return Number.isNaN(price) ? price : Number(scaled.toPrecision(Math.fround(price) === price ? 7 : 15));
}

/** In place. The code that stands for a halt's price is left as it is. */
export function scaleMessagePrices({ type, price }: Messages, factor: number): void {
  for (let row = 0; row < price.length; row++) if (type[row] !== HALT) price[row] = scalePrice(price[row], factor);
}
