// A message as a line of text. "t7:3,e3,i4,s100,p12,d1\n" comes 3 to 4 ms (seven digits of nanoseconds, the first a 3)
// after the last, deletes the fourth newest order, of 100 lots, 12 ticks from the mid, on the bid side.
import { ASK, BID } from "../../market/order-book.js";
import { LIMIT_ORDER } from "../../market/sequence.js";
import type { Random } from "../../stats/random.js";
import { type History, lotsOf, type Message } from "../tokens/messages.js";

export const ALPHABET = "\n,-:0123456789teispd";
/** For each field in order, the texts that its word can begin with. A word ends with a comma or the line's end. */
export const GRAMMAR = [
  /^t((1[0-2]|\d)(:(\d,?)?)?)?$/,
  /^e([1-4],?)?$/,
  /^i((-|\d{1,3}),?)?$/,
  /^s([1-9]\d{0,14},?)?$/,
  /^p-?(\d{1,4},?)?$/,
  /^d([01]\n?)?$/,
];
export const WORD_END = /[,\n]$/;

const LONGEST_WAIT_NS = 1e12 - 1;
const FARTHEST = 9999;
const MOST_LOTS = 1e14;

export interface Line {
  waitNs: number;
  type: number;
  /** 1 is the newest order; undefined for one whose placement was not seen. */
  ordersAgo: number | undefined;
  lots: number;
  /** Ticks from the mid, away from the other side. */
  distance: number;
  direction: number;
}

/** The mid is rounded towards the other side, so that bids and asks read alike. */
function origin(mid: number, direction: number): number {
  return direction === BID ? Math.ceil(mid) : Math.floor(mid);
}

export function distanceOf(price: number, mid: number, direction: number): number {
  return Math.max(-FARTHEST, Math.min(FARTHEST, (origin(mid, direction) - Math.round(price)) * direction));
}

export function priceOf({ distance, direction }: Line, mid: number): number {
  return origin(mid, direction) - direction * distance;
}

export function ordersAgo(id: number, history: History): number | undefined {
  const placement = history.placement(id);
  return placement && history.placed - placement.number;
}

/** The words of each message in turn. `history` ends up knowing them all. */
export function wordsOf(messages: readonly Message[], lot: number, history: History): string[] {
  return messages.flatMap((message) => {
    const { waitNs, type, id, size, price, mid, direction } = message;
    const wait = String(Math.min(waitNs, LONGEST_WAIT_NS));
    const order = type === LIMIT_ORDER ? 0 : (ordersAgo(id, history) ?? "-");
    history.add(message);
    return [
      `t${waitNs === 0 ? 0 : wait.length}:${wait[0]},`,
      `e${type},`,
      `i${order},`,
      `s${Math.min(lotsOf(size, lot), MOST_LOTS)},`,
      `p${distanceOf(price, mid, direction)},`,
      `d${direction === BID ? 1 : 0}\n`,
    ];
  });
}

/** Reads words that follow the grammar. The wait's other digits are drawn uniformly. */
export function parseLine(words: readonly string[], random: Random): Line {
  const [wait, type, order, lots, distance, direction] = words.map((word) => word.slice(1, -1));
  const [digits, first] = wait.split(":").map(Number);
  return {
    waitNs: digits === 0 ? 0 : Math.floor((first + random.uniform()) * 10 ** (digits - 1)),
    type: Number(type),
    ordersAgo: order === "-" ? undefined : Number(order),
    lots: Number(lots),
    distance: Number(distance),
    direction: direction === "1" ? BID : ASK,
  };
}
