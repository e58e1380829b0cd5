// LOBGAN's orders, of seven features each: reading them from messages, and carrying them out.
import { ASK, BID, tidySize } from "../../market/order-book.js";
import { ASK_PRICE, BID_PRICE, EXECUTION, LEVEL_WIDTH, LIMIT_ORDER, type Sequence } from "../../market/sequence.js";
import { continuesSweep, directionOf, type Events, isOpen, typeOf } from "../events.js";
import type { Venue } from "../venue.js";

/** The features that are numbers on a scale. Type and side are one choice among `KINDS`. */
export const MARKS = ["depth", "cancelDepth", "oddSize", "roundSize", "isRound"] as const;
export const [MARKET, LIMIT, CANCEL] = [-1, 0, 1];
export const KINDS = [MARKET, LIMIT, CANCEL].flatMap((type) => [ASK, BID].map((side) => ({ type, side })));
/** As the networks see an order: the marks' scores, then its kind, one-hot. */
export const ORDER_WIDTH = MARKS.length + KINDS.length;
/** A size is round if it is a multiple of this many lots. */
const ROUND_LOTS = 100;

/**
 * `depth` is a limit order's ticks behind the best price of its side, `cancelDepth` a level from 0, and `side` that of the
 * order itself: a market buy is `BID`. A feature that does not apply is NaN.
 */
export type Order = Record<(typeof MARKS)[number] | "type" | "side", number>;

export function kindIndex({ type, side }: Order): number {
  return 2 * (type - MARKET) + Number(side === BID);
}

/** An order with the row that shows the book after it, and the seconds since the order before. */
export interface Observed {
  order: Order;
  row: number;
  wait: number;
}

export function bookRow({ book, levels }: Sequence, row: number): Float64Array {
  return book.subarray(row * levels * LEVEL_WIDTH, (row + 1) * levels * LEVEL_WIDTH);
}

/** +1 for a market sell, −1 for a market buy, otherwise 0. */
export function flowSign({ type, side }: Order): number {
  return type === MARKET ? -side : 0;
}

/** The fills of one market order are one order. An order that leaves the book one-sided or crossed is left out. */
export function observeOrders(events: Events, lot: number): Observed[] {
  const { flow, row, kind, wait } = events;
  const observed: Observed[] = [];
  for (let n = 0; n < row.length; n++) {
    const first = n;
    let size = flow.messages.size[row[n]];
    while (continuesSweep(events, n + 1)) size = tidySize(size + flow.messages.size[row[++n]]);
    if (!isOpen(flow, row[n])) continue;
    const [message, direction, before] = [typeOf(kind[n]), directionOf(kind[n]), bookRow(flow, row[first] - 1)];
    const type = message === EXECUTION ? MARKET : message === LIMIT_ORDER ? LIMIT : CANCEL;
    const behind = (level: number): number =>
      direction *
      (before[level * LEVEL_WIDTH + (direction === BID ? BID_PRICE : ASK_PRICE)] - flow.messages.price[row[n]]);
    let level = 0;
    while (level < flow.levels - 1 && behind(level) > 0) level++;
    const lots = size / (ROUND_LOTS * lot);
    const isRound = Math.abs(lots - Math.round(lots)) < 1e-9;
    const order = {
      depth: type === LIMIT ? Math.round(behind(0)) : Number.NaN,
      cancelDepth: type === CANCEL ? level : Number.NaN,
      oddSize: type !== CANCEL && !isRound ? size : Number.NaN,
      roundSize: type !== CANCEL && isRound ? size : Number.NaN,
      isRound: type === CANCEL ? Number.NaN : Number(isRound),
      type,
      side: type === MARKET ? -direction : direction,
    };
    observed.push({ order, row: row[n], wait: wait[first] });
  }
  return observed;
}

/** A limit order that would cross rests a tick inside the other side, and a cancel beyond the book takes its last level. */
export function carryOut(venue: Venue, { depth, cancelDepth, oddSize, roundSize, isRound, type, side }: Order): void {
  const size = (isRound ? roundSize : oddSize) || venue.sizes.lot;
  if (type === LIMIT) {
    const wanted = Math.round(venue.best(side)) - side * depth;
    const price =
      [wanted, venue.best(-side) - side].find((each, i) => venue.canRest(side, each) && (i === 0 || depth < 0)) ??
      venue.best(side);
    if (price !== wanted) venue.repairs.repaired++;
    venue.engine.limit(side, price, size);
  } else if (type === CANCEL) {
    const deepest = venue.book.depth(side) - 1;
    if (cancelDepth > deepest) venue.repairs.repaired++;
    venue.delete(venue.level(side, Math.min(cancelDepth, deepest)));
  } else {
    sweep(venue, side === BID ? ASK : BID, size);
  }
}

/** Trades down a side, short of its last order. */
function sweep(venue: Venue, direction: number, size: number): void {
  const { tape } = venue.engine;
  for (let left = size, rows = -1; left > 0 && tape.rows > rows; ) {
    rows = tape.rows;
    const taken = Math.min(left, venue.level(direction, 0).first?.size ?? left);
    venue.execute(direction, taken);
    left = tidySize(left - taken);
  }
}
