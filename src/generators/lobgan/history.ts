// The states that a generator has seen, in real data and in a rollout that goes on from it.
import { LEVEL_WIDTH, type Sequence } from "../../market/sequence.js";
import type { Events } from "../events.js";
import type { Venue } from "../venue.js";
import type { Coder } from "./codec.js";
import { bookRow, carryOut, flowSign, type Observed, type Order, observeOrders } from "./orders.js";
import { STATE_LEVELS, STATE_WIDTH, Trail } from "./states.js";

/** The orders of a sequence, and the state after each. */
export interface History {
  flow: Sequence;
  observed: Observed[];
  states: number[][];
  trail: Trail;
}

export function readHistory(events: Events, lot: number): History {
  const [observed, trail] = [observeOrders(events, lot), new Trail()];
  const states = observed.map(({ order, row }) => trail.add(bookRow(events.flow, row), flowSign(order)));
  return { flow: events.flow, observed, states, trail };
}

export function encodeStates(states: readonly number[][], coder: Coder): Float32Array {
  const scores = new Float32Array(states.length * STATE_WIDTH);
  for (const [i, state] of states.entries()) coder.encodeState(state, scores, i * STATE_WIDTH);
  return scores;
}

/** Writes the `context` states that end with state `last`. The first stands for any before it. */
export function copyWindow(scores: Float32Array, last: number, window: Float32Array): void {
  const missing = Math.max(0, window.length - (last + 1) * STATE_WIDTH);
  for (let at = 0; at < missing; at++) window[at] = scores[at % STATE_WIDTH];
  window.set(scores.subarray((last + 1) * STATE_WIDTH - window.length + missing, (last + 1) * STATE_WIDTH), missing);
}

/** The closed loop: each order goes through the matching engine, and the state that it leaves joins `window`. */
export class Loop {
  readonly #row: Float64Array;

  constructor(
    readonly venue: Venue,
    readonly trail: Trail,
    readonly coder: Coder,
    readonly window: Float32Array,
  ) {
    this.#row = new Float64Array(Math.min(STATE_LEVELS, venue.engine.tape.levels) * LEVEL_WIDTH);
  }

  act(order: Order): void {
    const { venue, window } = this;
    carryOut(venue, order);
    venue.book.snapshot(this.#row, 0, this.#row.length / LEVEL_WIDTH);
    window.copyWithin(0, STATE_WIDTH);
    this.coder.encodeState(this.trail.add(this.#row, flowSign(order)), window, window.length - STATE_WIDTH);
  }
}
