// Order sizes: a whole number of lots from the geometric law, which is the exponential law on a grid.
import { z } from "zod";
import { tidySize } from "../market/order-book.js";
import { DELETION, EXECUTION, LIMIT_ORDER } from "../market/sequence.js";
import { concatenate } from "../stats/arrays.js";
import type { Random } from "../stats/random.js";
import { continuesSweep, type Events, KINDS, typeOf } from "./events.js";

/** A lot must divide this share of the sizes. */
const SHARE_IN_LOTS = 0.99;

export const lotSchema = z.number().min(1e-9);

/** The largest power of ten, from 1,000 down to 1e-9, in which nearly all sizes are whole. */
export function inferLot(sequences: readonly Events[]): number {
  const sizes = concatenate(
    sequences.map(({ flow, row }) => new Float64Array(row).map((at) => flow.messages.size[at])),
  );
  for (let power = 3; ; power--) {
    const lot = Number(`1e${power}`);
    const whole = sizes.filter((size) => Math.abs(size / lot - Math.max(1, Math.round(size / lot))) < 1e-6);
    if (whole.length >= SHARE_IN_LOTS * sizes.length || power === -9) return lot;
  }
}

export function drawSize(mean: number, lot: number, random: Random): number {
  return mean <= lot ? lot : tidySize(lot * Math.ceil(random.exponential() / -Math.log1p(-lot / mean)));
}

/** For each kind of event, the size seen and the number of sizes seen in full: the mean size is their ratio. */
export interface SizeTally {
  volume: number[];
  complete: number[];
}

/**
 * An execution that empties its order shows only that the trader wanted that much or more. Counting it as censored
 * gives the maximum-likelihood size, with which executions empty orders about as often as in the data. Executions of
 * orders whose arrival was not seen are left out, unless there are no others. With `sweeps`, so is every fill of a
 * market order but its last.
 */
export function tallySizes(sequences: readonly Events[], lot: number, sweeps: boolean): SizeTally {
  const empty = (): SizeTally => ({ volume: new Array(KINDS).fill(0), complete: new Array(KINDS).fill(0) });
  const [plain, censored] = [empty(), empty()];
  for (const events of sequences) {
    const { row, kind } = events;
    const { orderId, size: sizes } = events.flow.messages;
    const resting = new Map<number, number>();
    for (let n = 0; n < row.length; n++) {
      const [id, size, type] = [orderId[row[n]], sizes[row[n]], typeOf(kind[n])];
      plain.volume[kind[n]] += size;
      plain.complete[kind[n]]++;
      const before = type === LIMIT_ORDER || Number.isNaN(id) ? undefined : resting.get(id);
      const left = type === LIMIT_ORDER ? size : tidySize((before ?? 0) - size);
      if (left > 0 && type !== DELETION) resting.set(id, left);
      else resting.delete(id);
      if (type !== EXECUTION || before === undefined || (sweeps && continuesSweep(events, n + 1))) continue;
      censored.volume[kind[n]] += left > 0 ? size : Math.max(0, size - lot);
      if (left > 0) censored.complete[kind[n]]++;
    }
  }
  censored.volume.forEach((volume, kind) => {
    if (volume > 0) [plain.volume[kind], plain.complete[kind]] = [volume, Math.max(1, censored.complete[kind])];
  });
  return plain;
}
