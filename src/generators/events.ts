// Order flow as the message models see it: eight kinds of event, LOBSTER's types 1 to 4 on either side.
import { InputError } from "../common/input-error.js";
import { ASK, BID } from "../market/order-book.js";
import {
  ASK_PRICE,
  BID_PRICE,
  EXECUTION,
  LEVEL_WIDTH,
  LIMIT_ORDER,
  NS_PER_SECOND,
  type Sequence,
} from "../market/sequence.js";
import { hasMessages, type OrderFlow } from "../market/tape.js";
import { sum } from "../stats/describe.js";
import type { FitSettings } from "./generator.js";

/** In the order: limit order, partial cancel, deletion, execution; of each, the bid and then the ask. */
export const KINDS = 8;

/** A pause longer than both a minute and 500 mean waits is a halt, a lunch break or the time before the open. */
const BREAK_SECONDS = 60;
const BREAK_WAITS = 500;

export function kindOf(type: number, direction: number): number {
  return 2 * (type - LIMIT_ORDER) + (direction === BID ? 0 : 1);
}

export function typeOf(kind: number): number {
  return LIMIT_ORDER + (kind >> 1);
}

export function directionOf(kind: number): number {
  return kind & 1 ? ASK : BID;
}

/** The events of one sequence. Row 0 is none: it gives the starting time and book. */
export interface Events {
  flow: OrderFlow;
  row: Int32Array;
  kind: Uint8Array;
  /** Seconds since the event before; 0 where the clock steps back. */
  wait: Float64Array;
  /** The number left out because the book was crossed or one-sided, as it is before an auction. */
  closed: number;
}

/** The events of continuous trading. Hidden executions, crosses, halts and rows without a side, price or size are left out. */
export function listEvents(flow: OrderFlow): Events {
  const { rows, timeNs, messages } = flow;
  const [row, kind, wait] = [new Int32Array(rows), new Uint8Array(rows), new Float64Array(rows)];
  let count = 0;
  let closed = 0;
  let clock = timeNs[0];
  for (let i = 1; i < rows; i++) {
    const type = messages.type[i];
    if (type < LIMIT_ORDER || type > EXECUTION || Math.abs(messages.direction[i]) !== 1) continue;
    if (!(messages.size[i] > 0 && Number.isFinite(messages.size[i] + messages.price[i] + timeNs[i]))) continue;
    const waitNs = timeNs[i] > clock ? timeNs[i] - clock : 0;
    clock = timeNs[i];
    if (!isOpen(flow, i - 1)) {
      closed++;
      continue;
    }
    row[count] = i;
    kind[count] = kindOf(type, messages.direction[i]);
    wait[count++] = waitNs / NS_PER_SECOND;
  }
  return { flow, row: row.subarray(0, count), kind: kind.subarray(0, count), wait: wait.subarray(0, count), closed };
}

/** Whether event n is a further fill of the market order before it: an execution of the same side and time. */
export function continuesSweep({ kind, wait }: Events, n: number): boolean {
  return n > 0 && wait[n] === 0 && kind[n] === kind[n - 1] && typeOf(kind[n]) === EXECUTION;
}

/** Whether the book of a row has both sides, with the ask above the bid. */
export function isOpen({ book, levels }: Sequence, row: number): boolean {
  const at = row * levels * LEVEL_WIDTH;
  return book[at + ASK_PRICE] > book[at + BID_PRICE];
}

export interface TrainingFlow {
  sequences: Events[];
  /** Events of each kind. */
  counts: number[];
  seconds: number;
}

/** Lists the events to learn from, and refuses fewer than `least`. */
export function trainingFlow(data: readonly Sequence[], least: number, { onNote }: FitSettings): TrainingFlow {
  const sequences = data.filter(hasMessages).map(listEvents);
  const counts = new Array<number>(KINDS).fill(0);
  for (const { kind } of sequences) for (let n = 0; n < kind.length; n++) counts[kind[n]]++;
  const events = sum(counts);
  if (events < least) {
    throw new InputError(
      `Too little data: ${events} orders, cancels and executions in a two-sided, uncrossed book. ` +
        `At least ${least} are needed.`,
    );
  }
  if (counts[kindOf(LIMIT_ORDER, BID)] + counts[kindOf(LIMIT_ORDER, ASK)] === 0) {
    throw new InputError("The data has no new limit orders (type 1), so no order flow can be fitted.");
  }
  const duration = (): number => sum(sequences.map(({ wait }) => sum(wait)));
  if (duration() === 0) throw new InputError("All messages have the same time, so no event rate can be fitted.");
  const breaks = closeBreaks(sequences, duration() / events);

  const closed = sum(sequences.map((each) => each.closed));
  const others = sum(data.map(({ rows }) => rows - 1)) - events - closed;
  if (others > 0) onNote?.(`Rows left out as no visible order, cancel or execution, such as hidden trades: ${others}.`);
  if (closed > 0) onNote?.(`Events left out, with their time, for a crossed or one-sided book: ${closed}.`);
  if (breaks.length > 0) {
    onNote?.(`Pauses left out as breaks in trading: ${breaks.length}, of ${Math.round(sum(breaks))} s in all.`);
  }
  return { sequences, counts, seconds: duration() };
}

/** Replaces each wait that is a break in trading by the mean wait, and returns those replaced. */
function closeBreaks(sequences: readonly Events[], meanWait: number): number[] {
  const longest = Math.max(BREAK_SECONDS, BREAK_WAITS * meanWait);
  const breaks: number[] = [];
  for (const { wait } of sequences) {
    for (let n = 0; n < wait.length; n++) {
      if (wait[n] <= longest) continue;
      breaks.push(wait[n]);
      wait[n] = meanWait;
    }
  }
  return breaks;
}
