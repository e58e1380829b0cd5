// The resting orders that a message can be about, and carrying a message out.
import { ASK, BID, type Level, type Order, type OrderBook } from "../../market/order-book.js";
import { EXECUTION } from "../../market/sequence.js";
import type { Venue } from "../venue.js";
import type { Message } from "./messages.js";

/** Levels out of view that a message can still name. */
export const LEVELS_BEYOND = 20;
/** A cancel chooses among this many of a queue's youngest orders, so that its cost does not grow with the queue. */
const QUEUE_REACH = 32;

/** The youngest first. */
export function youngOrders(level: Level): Order[] {
  const orders: Order[] = [];
  for (let order = level.last; order && orders.length < QUEUE_REACH; order = order.ahead) orders.push(order);
  return orders;
}

/** The best `count` levels of a side, or as many as it has. */
export function bestLevels(book: OrderBook, direction: number, count: number): Level[] {
  const levels: Level[] = [];
  for (let rank = 0; rank < Math.min(count, book.depth(direction)); rank++) {
    levels.push(book.level(direction, rank) as Level);
  }
  return levels;
}

/** Whether a side can lose an order and still have one. */
export function canSpareOrder(book: OrderBook, direction: number): boolean {
  return book.depth(direction) > 1 || (book.level(direction, 0)?.orders ?? 0) > 1;
}

export function midOf(venue: Venue): number {
  return (venue.best(BID) + venue.best(ASK)) / 2;
}

/** Places a new order that can rest, or takes from `order`, at the venue's time. */
export function send(venue: Venue, draft: Omit<Message, "id" | "timeNs" | "mid">, order: Order | undefined): Message {
  const { type, direction, price, size, waitNs } = draft;
  const mid = midOf(venue);
  if (order && type === EXECUTION) venue.execute(direction, size);
  else if (order && size < order.size) venue.engine.cancel(order, size);
  // The venue deletes any order of the queue that it is given, so it is given a queue of one.
  else if (order) venue.delete({ ...order.level, orders: 1, last: order });
  const { id } = order ?? (venue.engine.limit(direction, price, size) as Order);
  return { type, direction, id, price, size, timeNs: venue.engine.timeNs, waitNs, mid };
}
