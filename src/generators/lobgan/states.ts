// The market state that LOBGAN conditions on: nine features after each order (Coletta et al. 2022, arXiv 2210.09897).
import { ASK_PRICE, ASK_SIZE, BID_PRICE, BID_SIZE, LEVEL_WIDTH } from "../../market/sequence.js";

/** I₁, I₅, O₁₂₈, O₂₅₆, V₁, V₅, δ, r₁ and r₅₀ in the paper. */
export const STATE_FEATURES = [
  "imbalance1",
  "imbalance5",
  "flow128",
  "flow256",
  "volume1",
  "volume5",
  "spread",
  "return1",
  "return50",
] as const;
export const STATE_WIDTH = STATE_FEATURES.length;
export const STATE_LEVELS = 5;
/** The longest look back, in orders. */
const LOOK_BACK = 256;

/** What the features that look back need of the orders so far. */
export class Trail {
  constructor(
    readonly mids: number[] = [],
    /** Running sums of +1 for a market sell and −1 for a market buy. */
    readonly flows: number[] = [],
  ) {}

  /** A copy that ends with order `last` and can go on from there. */
  fork(last: number): Trail {
    const from = Math.max(0, last - LOOK_BACK);
    return new Trail(this.mids.slice(from, last + 1), this.flows.slice(from, last + 1));
  }

  /** Drops what no feature looks back to, so that a long run needs no more memory than a short one. */
  forget(): void {
    for (const series of [this.mids, this.flows]) series.splice(0, series.length - LOOK_BACK);
  }

  /** Takes in an order with its sign and the book row after it, and returns the state. Returns are in ticks. */
  add(row: Float64Array, sign: number): number[] {
    const { mids, flows } = this;
    const mid = (row[ASK_PRICE] + row[BID_PRICE]) / 2;
    const flow = (flows.at(-1) ?? 0) + sign;
    mids.push(mid);
    flows.push(flow);
    const ago = (series: number[], orders: number): number => series[Math.max(0, series.length - 1 - orders)];
    let [bids, asks] = [0, 0];
    for (let at = 0; at < Math.min(row.length, STATE_LEVELS * LEVEL_WIDTH); at += LEVEL_WIDTH) {
      bids += row[at + BID_SIZE] || 0;
      asks += row[at + ASK_SIZE] || 0;
    }
    const touch = row[BID_SIZE] + row[ASK_SIZE] || 0;
    return [
      row[BID_SIZE] / touch || 0,
      bids / (bids + asks) || 0,
      (flow - ago(flows, 128)) / 128,
      (flow - ago(flows, LOOK_BACK)) / LOOK_BACK,
      touch,
      bids + asks,
      row[ASK_PRICE] - row[BID_PRICE],
      mid - ago(mids, 1),
      mid - ago(mids, 50),
    ];
  }
}
