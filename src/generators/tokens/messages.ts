// Messages as the token models read them, and what they remember of earlier ones.
import { tidySize } from "../../market/order-book.js";
import { DELETION, LIMIT_ORDER, midPrice, NS_PER_SECOND, type Sequence } from "../../market/sequence.js";
import { hasMessages } from "../../market/tape.js";
import { type Events, listEvents } from "../events.js";

export interface Message {
  type: number;
  direction: number;
  id: number;
  price: number;
  size: number;
  timeNs: number;
  /** Since the message before. */
  waitNs: number;
  /** Of the book before the message. */
  mid: number;
}

/** The message that placed an order, and how many messages and how many new orders came before it. */
export interface Placement {
  message: Message;
  position: number;
  number: number;
}

/** An order is remembered for this many messages, the papers' context and the length of a usual prompt. */
const REMEMBERED = 500;

export function messagesOf({ flow, row, wait }: Events): Message[] {
  const { type, direction, orderId, price, size } = flow.messages;
  return Array.from(row, (at, n) => ({
    type: type[at],
    direction: direction[at],
    id: orderId[at],
    price: price[at],
    size: size[at],
    timeNs: flow.timeNs[at],
    waitNs: Math.round(wait[n] * NS_PER_SECOND),
    mid: midPrice(flow, at - 1),
  }));
}

export function promptEvents(prompt: Sequence): Events {
  if (!hasMessages(prompt)) throw new TypeError("A token model needs a prompt with messages.");
  return listEvents(prompt);
}

/** A whole number of lots with three significant digits, which bounds a vocabulary in any market. */
export function lotsOf(size: number, lot: number): number {
  const lots = Math.max(1, Math.round(size / lot));
  return lots < 1000 ? lots : Number(lots.toPrecision(3));
}

export function sizeOfLots(lots: number, lot: number): number {
  return tidySize(lots * lot);
}

export class History {
  /** Messages so far, and the new orders among them. */
  length = 0;
  placed = 0;
  readonly #recent = new Array<Message | undefined>(REMEMBERED);
  readonly #placements = new Map<number, Placement>();
  /** Keyed by the side: ±1 for the last new order, ±2 for the last message that took size away. */
  readonly #latest = new Map<number, Message>();

  add(message: Message): void {
    const { type, id, direction } = message;
    const leaving = this.#recent[this.length % REMEMBERED];
    if (leaving && this.#placements.get(leaving.id)?.message === leaving) this.#placements.delete(leaving.id);
    if (type === LIMIT_ORDER) {
      if (!Number.isNaN(id)) this.#placements.set(id, { message, position: this.length, number: this.placed });
      this.placed++;
    } else if (type === DELETION) this.#placements.delete(id);
    this.#latest.set(type === LIMIT_ORDER ? direction : 2 * direction, message);
    this.#recent[this.length++ % REMEMBERED] = message;
  }

  placement(id: number): Placement | undefined {
    return this.#placements.get(id);
  }

  /** 1 is the last message. */
  ago(count: number): Message | undefined {
    return count > this.length ? undefined : this.#recent[(this.length - count) % REMEMBERED];
  }

  lastPlaced(direction: number): Message | undefined {
    return this.#latest.get(direction);
  }

  lastRemoved(direction: number): Message | undefined {
    return this.#latest.get(2 * direction);
  }
}
