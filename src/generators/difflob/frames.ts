// A row of books as the network's numbers: a frame [CHANNELS, 2L + 1], whose cells run from the deepest ask through a
// centre to the deepest bid.
//
//   channel   at a level                                          at the centre
//   PRICE     the gap to the next price inward                    the change of the mid
//   SIZE      the size                                            the time since the row before
//   LEVEL     ±MARK if the row's event adds or removes the level  MARK if nothing changed
//   RESIZE    ±MARK if it adds to or takes from the level's size
import { z } from "zod";
import { LEVEL_WIDTH } from "../../market/sequence.js";
import { type Scale, scalesSchema } from "../learned/scale.js";
import { type Book, firstChange, gapAt, midOf, SIDES, type Side, sizeAt } from "./books.js";

export const [PRICE, SIZE] = [0, 1];
const [LEVEL, RESIZE] = [2, 3];
export const CHANNELS = 4;
/** PRICE and SIZE, which say what the book is; the others say what happened to it. */
export const STATE_CHANNELS = 2;
/** A frame has exactly one mark. At this height, noise hides it at about the steps where it hides prices and sizes. */
export const MARK = 3;

const QUANTITIES = [
  "spread",
  "gap",
  "size",
  "move",
  "waitNs",
  "trend",
  "volatility",
  "liquidity",
  "imbalance",
  "timeNs",
] as const;

export type Quantity = (typeof QUANTITIES)[number];
export type Scales = Record<Quantity, Scale>;

export const codecSchema = z.object({
  levels: z.int().min(1).max(1000),
  timed: z.boolean(),
  /** Whether the data's rows are one event apart, and not snapshots on a clock. */
  eventTime: z.boolean(),
  /** The smallest size above 0. */
  leastSize: z.number().positive(),
  quantiles: scalesSchema(QUANTITIES),
});

export type Codec = z.infer<typeof codecSchema>;

export function cellsOf(levels: number): number {
  return 2 * levels + 1;
}

/** Where a level of a side lies in a frame. Level −1 of either side is the centre. */
export function cellAt(levels: number, channel: number, { outward }: Side, level: number): number {
  return channel * cellsOf(levels) + levels - outward * (level + 1);
}

export function centreAt(levels: number, channel: number): number {
  return channel * cellsOf(levels) + levels;
}

/** Fills `frame` for a book that came `waitNs` after the book `before`. */
export function encodeFrame(scales: Scales, before: Book, book: Book, waitNs: number, frame: Float32Array): void {
  const levels = book.length / LEVEL_WIDTH;
  let changed = false;
  frame.fill(0);
  for (const side of SIDES) {
    for (let level = 0; level < levels; level++) {
      const gaps = level === 0 ? scales.spread : scales.gap;
      frame[cellAt(levels, PRICE, side, level)] = gaps.score(gapAt(book, side, level));
      frame[cellAt(levels, SIZE, side, level)] = scales.size.score(sizeAt(book, side, level));
    }
    const level = firstChange(before, book, side);
    if (level < 0 || changed) continue;
    changed = true;
    const at = level * LEVEL_WIDTH + side.column;
    const inward = Math.sign(side.outward * (before[at] - book[at]));
    frame[cellAt(levels, inward ? LEVEL : RESIZE, side, level)] =
      MARK * (inward || Math.sign(book[at + 1] - before[at + 1]));
  }
  frame[centreAt(levels, PRICE)] = scales.move.score(midOf(book) - midOf(before));
  frame[centreAt(levels, SIZE)] = scales.waitNs.score(waitNs);
  frame[centreAt(levels, LEVEL)] = changed ? 0 : MARK;
}

/** An event: it adds or takes away, and either a whole level or part of its size. */
export interface Mark {
  side: Side;
  level: number;
  resizes: boolean;
  adds: boolean;
}

/** The event that a frame without noise marks; undefined where nothing changes. */
export function markOf(frame: Float32Array, levels: number): Mark | undefined {
  const cells = cellsOf(levels);
  let at = LEVEL * cells;
  for (let i = at; i < frame.length; i++) if (Math.abs(frame[i]) > Math.abs(frame[at])) at = i;
  const offset = (at % cells) - levels;
  if (offset === 0) return undefined;
  return {
    side: SIDES[offset < 0 ? 0 : 1],
    level: Math.abs(offset) - 1,
    resizes: at >= RESIZE * cells,
    adds: frame[at] > 0,
  };
}
