// What the book says about each price and each size that a message could have. The network scores every mark, and a
// token's logit gains the scores of its marks. Without them, a small network cannot tell which prices are occupied.
import type { Level, Order, OrderBook } from "../../market/order-book.js";
import { type History, lotsOf, type Message } from "../tokens/messages.js";
import { bestLevels, LEVELS_BEYOND, youngOrders } from "../tokens/orders.js";
import type { Codec } from "./config.js";
import { SIZE } from "./fields.js";
import { MOST_TOKENS, tokenOf } from "./vocabulary.js";

const RANKS = 10;
const STEPS = 5;
const AGES = 10;
const RESTED_NS = [1e6, 1e8, 1e9, 1e10];

/** A price has one mark of each family. These are the first marks of the families, and of the cases within them. */
const CROSSING = 0;
const OUT_OF_VIEW = 1; // vacant, or occupied
const IN_SPREAD = OUT_OF_VIEW + 2; // by how far
const AT_LEVEL = IN_SPREAD + STEPS; // by its rank
const BETWEEN_LEVELS = AT_LEVEL + RANKS; // by the rank of the one behind

const AGE = BETWEEN_LEVELS + RANKS; // of the level's youngest order, in messages
const GAP = AGE + AGES; // to the level behind, and whether the one ahead is a tick away

const VACANT = GAP + 2 * STEPS;
const QUEUE = VACANT + 1; // the youngest order's time in the book and its size, and whether it is alone

const FROM_PLACED = QUEUE + (RESTED_NS.length + 2) * 3 * 2; // ticks from the side's last new order
const FROM_REMOVED = FROM_PLACED + 2 * STEPS + 2; // and from its last cancel or execution

export const PRICE_MARKS = FROM_REMOVED + 2 * STEPS + 2;
export const PRICE_FAMILIES = 5;

/** A size has one mark for the orders at its price, and one for the recent messages. Each is four bits. */
const NO_QUEUE = 16;
const RECENT = NO_QUEUE + 1;
export const SIZE_MARKS = RECENT + 16;
export const SIZE_FAMILIES = 2;

/** One side of the book before a message. Depths are whole ticks behind the side's best price. */
export interface Scene {
  direction: number;
  midDepth: number;
  spread: number;
  /** Levels in view. */
  shown: number;
  /** Three numbers a level: its depth, its AGE mark and its QUEUE mark. */
  levels: number[];
  placedDepth: number | undefined;
  removedDepth: number | undefined;
}

/** 1, 2, 3–4, 5–8 and so on, as 0, 1, 2, 3, up to `count` − 1. */
function octave(value: number, count: number): number {
  return Math.min(count - 1, 32 - Math.clz32(Math.min(value, 2 ** 30) - 1));
}

function levelMarks(level: Level, history: History, typical: number): number[] {
  const { id, size } = level.last as Order;
  const placement = history.placement(id);
  const restedNs = placement ? (history.ago(1) as Message).timeNs - placement.message.timeNs : 0;
  const rested = placement ? RESTED_NS.filter((bound) => restedNs >= bound).length : RESTED_NS.length + 1;
  return [
    AGE + (placement ? octave(history.length - placement.position, AGES) : AGES - 1),
    QUEUE + 2 * (3 * rested + 1 + Math.sign(size - typical)) + (level.orders > 1 ? 1 : 0),
  ];
}

export function sceneOf(book: OrderBook, history: History, direction: number, shown: number, typical: number): Scene {
  const side = bestLevels(book, direction, shown + LEVELS_BEYOND);
  const [best, opposite] = [direction, -direction].map((each) => book.level(each, 0)?.price ?? 0);
  const depthOf = (price: number): number => (Math.round(best) - Math.round(price)) * direction;
  const [placed, removed] = [history.lastPlaced(direction), history.lastRemoved(direction)];
  const levels: number[] = [];
  for (const level of side) levels.push(depthOf(level.price), ...levelMarks(level, history, typical));
  return {
    direction,
    midDepth: depthOf(Math.floor((best + opposite) / 2)),
    spread: -depthOf(opposite),
    shown,
    levels,
    placedDepth: placed && depthOf(placed.price),
    removedDepth: removed && depthOf(removed.price),
  };
}

function placeMark({ spread, shown }: Scene, depth: number, rank: number, occupied: boolean): number {
  if (depth <= -spread) return CROSSING;
  if (depth < 0) return IN_SPREAD + octave(-depth, STEPS);
  if (rank >= shown) return OUT_OF_VIEW + (occupied ? 1 : 0);
  return (occupied ? AT_LEVEL : BETWEEN_LEVELS) + (rank === shown - 1 ? RANKS - 1 : Math.min(rank, RANKS - 2));
}

function stepMark(depth: number, from: number | undefined): number {
  if (from === undefined) return 0;
  return depth === from ? 1 : 2 + (depth > from ? STEPS : 0) + octave(Math.abs(depth - from), STEPS);
}

/** Fills [PRICE_FAMILIES, distances] for the prices on one side of the mid: above it if `sign` is 1. */
export function markPrices(marks: Float32Array, scene: Scene, sign: number): void {
  const { levels } = scene;
  const distances = marks.length / PRICE_FAMILIES;
  const outward = sign === 1 ? -scene.direction : scene.direction;
  for (let distance = 0, at = 0; distance < distances; distance++) {
    const depth = scene.midDepth + outward * distance;
    // The first level at this depth or behind it.
    while (at > 0 && levels[at - 3] >= depth) at -= 3;
    while (at < levels.length && levels[at] < depth) at += 3;
    const gap = at < levels.length ? levels[at] - depth : Number.POSITIVE_INFINITY;
    const touches = at > 0 && levels[at - 3] === depth - 1;
    marks[distance] = placeMark(scene, depth, at / 3, gap === 0);
    marks[distances + distance] = gap === 0 ? levels[at + 1] : GAP + 2 * octave(gap, STEPS) + (touches ? 1 : 0);
    marks[2 * distances + distance] = gap === 0 ? levels[at + 2] : VACANT;
    marks[3 * distances + distance] = FROM_PLACED + stepMark(depth, scene.placedDepth);
    marks[4 * distances + distance] = FROM_REMOVED + stepMark(depth, scene.removedDepth);
  }
}

export function sizeToken(size: number, codec: Codec): number {
  return tokenOf(codec.vocabulary[SIZE], lotsOf(size, codec.sizes.lot));
}

/** Fills [SIZE_FAMILIES, MOST_TOKENS] for a message at a price, where `level` rests if anything does. */
export function markSizes(
  marks: Uint8Array,
  level: Level | undefined,
  direction: number,
  history: History,
  codec: Codec,
): void {
  const tokenOfSize = (size: number): number => sizeToken(size, codec);
  const recent = [history.ago(1), history.ago(2), history.lastPlaced(direction), history.lastRemoved(direction)];
  marks.fill(level ? 0 : NO_QUEUE, 0, MOST_TOKENS).fill(RECENT, MOST_TOKENS);
  if (level) {
    const oldest = tokenOfSize((level.first as Order).size);
    for (const { size } of youngOrders(level)) marks[tokenOfSize(size)] = 1;
    marks[tokenOfSize((level.last as Order).size)] |= 2;
    marks[oldest] |= 4;
    for (let token = oldest + 1; token < MOST_TOKENS; token++) marks[token] |= 8;
  }
  for (const [bit, message] of recent.entries())
    if (message) marks[MOST_TOKENS + tokenOfSize(message.size)] += 1 << bit;
}
