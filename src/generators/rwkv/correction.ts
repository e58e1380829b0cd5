// Turns a line into something that can happen in the book. The network never sees the book.
import { type Order, tidySize } from "../../market/order-book.js";
import { DELETION, EXECUTION, LIMIT_ORDER, NS_PER_SECOND, PARTIAL_CANCEL } from "../../market/sequence.js";
import { type History, lotsOf, sizeOfLots } from "../tokens/messages.js";
import { bestLevels, canSpareOrder, LEVELS_BEYOND, midOf, send, youngOrders } from "../tokens/orders.js";
import type { Venue } from "../venue.js";
import type { Codec } from "./config.js";
import { distanceOf, type Line, ordersAgo, priceOf } from "./lines.js";

/** An order whose placement was not seen counts as this many orders old. */
const UNSEEN_AGE = 300;
/** How much a mismatch in the log of the distance, and one in size, weigh beside one in the log of the age. */
const DISTANCE_WEIGHT = 3;
const SIZE_WEIGHT = 0.5;

export interface Market {
  venue: Venue;
  history: History;
  codec: Codec;
}

export interface Action {
  line: Line;
  price: number;
  size: number;
  /** What a cancel or an execution takes from. */
  order?: Order;
}

/** The order that the line names if it rests on either side, and otherwise the one most like it on the line's side. */
function nearestOrder(line: Line, { venue, history, codec }: Market): Order | undefined {
  const { lot } = codec.sizes;
  const levels = venue.engine.tape.levels + (codec.beyondView ? LEVELS_BEYOND : 0);
  const sides = [line.direction, -line.direction].filter((side) => canSpareOrder(venue.book, side));
  const mid = midOf(venue);
  const apart = (a: number, b: number): number => Math.abs(Math.asinh(a) - Math.asinh(b));
  let [nearest, least]: [Order | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const order of sides.flatMap((side) => bestLevels(venue.book, side, levels)).flatMap(youngOrders)) {
    if (line.type === PARTIAL_CANCEL && order.size < 2 * lot) continue;
    const age = ordersAgo(order.id, history);
    if (age !== undefined && age === line.ordersAgo) return order;
    if (order.level.direction !== line.direction) continue;
    const cost =
      apart(age ?? UNSEEN_AGE, line.ordersAgo ?? UNSEEN_AGE) +
      DISTANCE_WEIGHT * apart(distanceOf(order.level.price, mid, line.direction), line.distance) +
      (lotsOf(order.size, lot) === line.lots ? 0 : SIZE_WEIGHT);
    if (cost < least) [nearest, least] = [order, cost];
  }
  return nearest;
}

function sizeOf({ lots }: Line, { mostLots, sizes }: Codec): number {
  return sizeOfLots(Math.min(lots, mostLots), sizes.lot);
}

/** Undefined for a new order that would trade or, unlike any in the data, be out of view; and where nothing can be taken. */
export function actionOf(line: Line, market: Market): Action | undefined {
  const { venue, codec } = market;
  const { type, direction } = line;
  const size = sizeOf(line, codec);
  if (type === LIMIT_ORDER) {
    const price = priceOf(line, midOf(venue));
    const seen = codec.beyondView || venue.book.rank(direction, price) < venue.engine.tape.levels;
    return seen && venue.canRest(direction, price) ? { line, price, size } : undefined;
  }
  if (!canSpareOrder(venue.book, direction)) return undefined;
  const order = type === EXECUTION ? venue.level(direction, 0).first : nearestOrder(line, market);
  if (!order) return undefined;
  const most = type === PARTIAL_CANCEL ? tidySize(order.size - codec.sizes.lot) : order.size;
  return { line, price: order.level.price, size: type === DELETION ? most : Math.min(size, most), order };
}

/** What is always possible: a new order at its side's best price. */
export function lastResort(line: Line, { venue, codec }: Market): Action {
  return { line, price: venue.best(line.direction), size: sizeOf(line, codec) };
}

/** Counts a repair unless the event is all that its line says. */
export function carryOut({ line, price, size, order }: Action, { venue, history, codec }: Market): void {
  const { waitNs } = line;
  const { direction } = order?.level ?? line;
  const type = order ? line.type : LIMIT_ORDER;
  const same =
    type === line.type &&
    direction === line.direction &&
    distanceOf(price, midOf(venue), direction) === line.distance &&
    lotsOf(size, codec.sizes.lot) === line.lots &&
    (!order || ordersAgo(order.id, history) === line.ordersAgo);
  if (!same) venue.repairs.repaired++;
  venue.advance(waitNs / NS_PER_SECOND);
  history.add(send(venue, { type, direction, price, size, waitNs }, order));
}
