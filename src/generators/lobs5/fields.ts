// The 22 fields of a message (Nagy et al., arXiv 2309.00638), each one token.
import { BID } from "../../market/order-book.js";
import { LIMIT_ORDER } from "../../market/sequence.js";
import { lotsOf, type Message, type Placement } from "../tokens/messages.js";

/** Positions. A duration or a time is several base-1,000 digits of nanoseconds, the most significant first. */
export const TYPE = 0;
export const DIRECTION = 1;
export const SIGN = 2;
export const DISTANCE = 3;
export const SIZE = 4;
export const WAIT = 5;
export const TIME = 9;
/** Sign, distance and size as the order was placed, and then its age. */
export const REFERENCE = 14;
export const FIELDS = 22;

/** The reference of a new order, or of one whose placement was not seen. */
export const NOT_AVAILABLE = -1;
export const DIGIT = 1000;

/** The time follows from the wait, so it is neither predicted nor drawn. */
export const PREDICTED = [...new Array(FIELDS).keys()].filter((position) => position < TIME || position >= REFERENCE);

/** Whole ticks from the mid, which is rounded down. */
export function offsetOf(price: number, mid: number): number {
  return Math.round(price) - Math.floor(mid);
}

/** Zero counts as below. */
export function signOf(offset: number): number {
  return offset > 0 ? 1 : 0;
}

export function digitsOf(nanoseconds: number, count: number): number[] {
  const digits = new Array<number>(count);
  for (let i = count - 1, left = Math.min(Math.max(0, Math.round(nanoseconds)), DIGIT ** count - 1); i >= 0; i--) {
    digits[i] = left % DIGIT;
    left = Math.floor(left / DIGIT);
  }
  return digits;
}

function priceAndSize({ price, mid, size }: Message, lot: number): number[] {
  const offset = offsetOf(price, mid);
  return [signOf(offset), Math.min(Math.abs(offset), DIGIT - 1), lotsOf(size, lot)];
}

export function referenceFields(placement: Placement | undefined, timeNs: number, lot: number): number[] {
  if (!placement) return new Array(FIELDS - REFERENCE).fill(NOT_AVAILABLE);
  return [...priceAndSize(placement.message, lot), ...digitsOf(timeNs - placement.message.timeNs, REFERENCE - TIME)];
}

export function fieldsOf(message: Message, placement: Placement | undefined, lot: number): number[] {
  const { type, direction, waitNs, timeNs } = message;
  return [
    type - LIMIT_ORDER,
    direction === BID ? 1 : 0,
    ...priceAndSize(message, lot),
    ...digitsOf(waitNs, TIME - WAIT),
    ...digitsOf(timeNs, REFERENCE - TIME),
    ...referenceFields(type === LIMIT_ORDER ? undefined : placement, timeNs, lot),
  ];
}
