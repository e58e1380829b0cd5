// The marks of an event, its size and its depth, which Zero Intelligence and Compound Hawkes draw blind to the book.
import { z } from "zod";
import { ASK, BID, type Level } from "../market/order-book.js";
import { DELETION, EXECUTION, LIMIT_ORDER, midPrice } from "../market/sequence.js";
import { sum } from "../stats/describe.js";
import { drawMixture, fitMixture, type GaussianMixture } from "../stats/gaussian-mixture.js";
import { directionOf, type Events, typeOf } from "./events.js";
import { drawSize } from "./sizes.js";
import type { Venue } from "./venue.js";

/** The variance of rounding to a tick. */
const LEAST_VARIANCE = 1 / 12;
const MOST_DRAWS = 8;

export const sharesSchema = z
  .array(z.number().nonnegative())
  .refine((shares) => Math.abs(sum(shares) - 1) < 1e-6, "Expected shares that sum to 1");

export const mixtureSchema = z
  .object({ weights: sharesSchema, means: z.array(z.number()), deviations: z.array(z.number().positive()) })
  .refine(
    ({ weights, means, deviations }) => means.length === weights.length && deviations.length === weights.length,
    "Expected as many means and deviations as weights",
  );

/**
 * The law of depth, in ticks from the mid before the event and positive on the passive side, over the events whose kind
 * is `wanted`. Undefined if there are none.
 */
export function fitDepth(sequences: readonly Events[], wanted: (kind: number) => boolean): GaussianMixture | undefined {
  const table = new Map<number, number>();
  for (const { flow, row, kind } of sequences) {
    for (let n = 0; n < row.length; n++) {
      if (!wanted(kind[n])) continue;
      const exact = directionOf(kind[n]) * (midPrice(flow, row[n] - 1) - flow.messages.price[row[n]]);
      // Half ticks near the mid and 1% or so further out keep the table short.
      const step = Math.abs(exact) < 64 ? 0.5 : 2 ** (Math.floor(Math.log2(Math.abs(exact))) - 6);
      const depth = Math.round(exact / step) * step;
      table.set(depth, (table.get(depth) ?? 0) + 1);
    }
  }
  return table.size > 0 ? fitMixture(table, LEAST_VARIANCE) : undefined;
}

/**
 * Draws an event's marks and carries it out. A cancel goes to the occupied level nearest its depth, a deletion takes
 * its order's size, and an execution takes no depth.
 */
export function act(venue: Venue, kind: number, meanSize: number, depth: GaussianMixture): void {
  const type = typeOf(kind);
  const direction = directionOf(kind);
  const size = type === DELETION ? 0 : drawSize(meanSize, venue.sizes.lot, venue.random);
  if (type === LIMIT_ORDER) venue.engine.limit(direction, restingPrice(venue, direction, depth), size);
  else if (type === EXECUTION) venue.execute(direction, size);
  else if (type === DELETION) venue.delete(nearestLevel(venue, direction, depth));
  else venue.trim(divisibleLevel(venue, direction, depth), size);
}

function drawPrice(venue: Venue, direction: number, depth: GaussianMixture): number {
  return (venue.best(BID) + venue.best(ASK)) / 2 - direction * drawMixture(depth, venue.random);
}

/** A type 1 row never trades, so a price across the spread is drawn again; in the end the order joins the best price. */
function restingPrice(venue: Venue, direction: number, depth: GaussianMixture): number {
  for (let draw = 0; draw < MOST_DRAWS; draw++) {
    const price = Math.round(drawPrice(venue, direction, depth));
    if (venue.canRest(direction, price)) return price;
    if (draw === 0) venue.repairs.redrawn++;
  }
  venue.repairs.repaired++;
  return venue.best(direction);
}

/** A partial cancel needs an order of several lots, so a level of single lots is drawn again. */
function divisibleLevel(venue: Venue, direction: number, depth: GaussianMixture): Level {
  for (let draw = 1; ; draw++) {
    const level = nearestLevel(venue, direction, depth);
    if (level.size > level.orders * venue.sizes.lot || draw === MOST_DRAWS) return level;
    if (draw === 1) venue.repairs.redrawn++;
  }
}

function nearestLevel(venue: Venue, direction: number, depth: GaussianMixture): Level {
  const price = drawPrice(venue, direction, depth);
  const rank = venue.book.rank(direction, price);
  const inner = venue.level(direction, Math.max(0, rank - 1));
  const outer = venue.book.level(direction, rank);
  return outer && Math.abs(outer.price - price) < Math.abs(inner.price - price) ? outer : inner;
}
