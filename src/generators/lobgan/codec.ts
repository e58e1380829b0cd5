// How states and orders become the networks' numbers and back, and the law of the waits between orders.
import { z } from "zod";
import { mean } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import { openScales, quantilesOf, type Scale, scalesSchema } from "../learned/scale.js";
import { lotSchema } from "../sizes.js";
import { KINDS, kindIndex, LIMIT, MARKS, type Observed, ORDER_WIDTH, type Order } from "./orders.js";
import { STATE_FEATURES } from "./states.js";

/** A wait of 0 counts as this in the fit, which needs its logarithm. */
const LEAST_WAIT = 1e-9;

export const codecSchema = z.object({
  sizes: z.object({ lot: lotSchema, typical: z.number().positive() }),
  /** Of the gamma law of the seconds between orders. */
  waits: z.object({ shape: z.number().positive(), scale: z.number().positive() }),
  states: scalesSchema(STATE_FEATURES),
  marks: scalesSchema(MARKS).refine(
    ({ cancelDepth, oddSize, roundSize }) =>
      cancelDepth.every(Number.isInteger) && Math.min(cancelDepth[0], oddSize[0], roundSize[0]) >= 0,
    "Expected levels and sizes of 0 or more",
  ),
  /** How often each kind of order occurs, plus one. */
  kinds: z.array(z.number().positive()).length(KINDS.length),
});

export type Codec = z.infer<typeof codecSchema>;

/** Maximum likelihood, by Minka's closed form, which is within 1.5% of the exact shape. */
export function fitGamma(values: readonly number[]): Codec["waits"] {
  const positive = values.map((value) => Math.max(value, LEAST_WAIT));
  const s = Math.max(1e-9, Math.log(mean(positive)) - mean(positive.map(Math.log)));
  const shape = (3 - s + Math.sqrt((s - 3) ** 2 + 24 * s)) / (12 * s);
  return { shape, scale: mean(positive) / shape };
}

/** Marsaglia and Tsang's method for shape + 1, brought down by a uniform power. */
export function drawGamma({ shape, scale }: Codec["waits"], random: Random): number {
  const d = shape + 2 / 3;
  for (;;) {
    const x = random.normal();
    const v = (1 + x / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(random.uniform()) < x ** 2 / 2 + d - d * v + d * Math.log(v)) {
      return scale * d * v * random.uniform() ** (1 / shape);
    }
  }
}

export function fitCodec(observed: readonly Observed[], states: readonly number[][], lot: number): Codec {
  const column = (name: keyof Order): number[] => observed.map(({ order }) => order[name]).filter(Number.isFinite);
  const placed = observed.flatMap(({ order }) =>
    order.type === LIMIT ? (order.isRound ? order.roundSize : order.oddSize) : [],
  );
  return {
    sizes: { lot, typical: mean(placed) || lot },
    waits: fitGamma(observed.map(({ wait }) => wait)),
    states: Object.fromEntries(
      STATE_FEATURES.map((name, i) => [name, quantilesOf(states.map((state) => state[i]))]),
    ) as Codec["states"],
    marks: Object.fromEntries(MARKS.map((name) => [name, quantilesOf(column(name))])) as Codec["marks"],
    kinds: KINDS.map((_, kind) => 1 + observed.filter(({ order }) => kindIndex(order) === kind).length),
  };
}

export class Coder {
  readonly #states: Scale[];
  readonly #marks: Scale[];

  constructor(readonly codec: Codec) {
    const [states, marks] = [openScales(codec.states), openScales(codec.marks)];
    this.#states = STATE_FEATURES.map((name) => states[name]);
    this.#marks = MARKS.map((name) => marks[name]);
  }

  encodeState(state: readonly number[], target: Float32Array, at: number): void {
    for (let i = 0; i < state.length; i++) target[at + i] = this.#states[i].score(state[i]);
  }

  /** Each mark comes out standard normal, so the critic cannot tell real orders by their being whole numbers. */
  encodeOrder(order: Order, random: Random, target: Float32Array, at: number): void {
    for (let i = 0; i < MARKS.length; i++) {
      const value = order[MARKS[i]];
      target[at + i] = Number.isNaN(value) ? random.normal() : this.#marks[i].drawScore(value, random);
    }
    target[at + MARKS.length + kindIndex(order)] = 1;
  }

  decodeOrder(scores: Float32Array, at: number): Order {
    const [depth, cancelDepth, oddSize, roundSize, isRound] = this.#marks.map((scale, i) =>
      scale.value(scores[at + i]),
    );
    const weights = scores.subarray(at + MARKS.length, at + ORDER_WIDTH);
    const { type, side } = KINDS[weights.reduce((best, weight, kind) => (weight > weights[best] ? kind : best), 0)];
    return { depth, cancelDepth, oddSize, roundSize, isRound, type, side };
  }
}
