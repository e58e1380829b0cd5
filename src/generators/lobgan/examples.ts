// The inputs of a training step, with the generator unrolled through the matching engine, and the held-out measure.
import { sliceRows } from "../../market/sequence.js";
import type { Program } from "../../nn/runtime.js";
import type { Values } from "../../nn/tensor.js";
import { evenlySpread } from "../../stats/arrays.js";
import { Random } from "../../stats/random.js";
import { noRepairs } from "../generator.js";
import { Venue } from "../venue.js";
import type { Coder } from "./codec.js";
import { copyWindow, encodeStates, type History, Loop } from "./history.js";
import { drawNoise, type Sizes } from "./network.js";
import { CANCEL, KINDS, LIMIT, ORDER_WIDTH, type Order } from "./orders.js";
import { STATE_WIDTH } from "./states.js";

/** The share of a shard that is unrolled. The rest keep real states, on which the critic compares like with like. */
const UNROLLED_SHARE = 0.25;
const HELD_OUT_ORDERS = 16_384;

/** The generator on `states` and `noise` for a fixed number of examples, with its weights among the inputs. */
export type Generate = Program<"scores">;

export function unrolledCount(size: number): number {
  return Math.ceil(UNROLLED_SHARE * size);
}

export class Examples {
  /** Each order that has one before it, as [sequence, order]. */
  readonly places: [number, number][];
  readonly #scores: Float32Array[];

  constructor(
    readonly histories: readonly History[],
    readonly coder: Coder,
    readonly sizes: Sizes,
  ) {
    this.#scores = histories.map(({ states }) => encodeStates(states, coder));
    this.places = histories.flatMap(({ observed }, index) =>
      observed.slice(1).map((_, n): [number, number] => [index, n + 1]),
    );
  }

  #noise(count: number, random: Random): Values {
    return drawNoise(new Array(count).fill(random), this.sizes.width);
  }

  /** The states before each order, and the order. */
  #real(places: readonly [number, number][], random: Random): Values {
    const length = this.sizes.context * STATE_WIDTH;
    const [states, order] = [length, ORDER_WIDTH].map((each) => new Float32Array(places.length * each));
    places.forEach(([index, n], item) => {
      copyWindow(this.#scores[index], n - 1, states.subarray(item * length, (item + 1) * length));
      this.coder.encodeOrder(this.histories[index].observed[n].order, random, order, item * ORDER_WIDTH);
    });
    return { states, order };
  }

  /** The first examples go back `steps` orders, and reach their states by as many generated ones. */
  async shard(size: number, steps: number, random: Random, generate: Generate, weights: Values): Promise<Values> {
    const { context } = this.sizes;
    const places = Array.from({ length: size }, () => this.places[random.integer(this.places.length)]);
    const real = this.#real(places, random);
    const reached = real.states.slice();
    const length = context * STATE_WIDTH;
    const loops = places.slice(0, steps > 0 ? unrolledCount(size) : 0).map(([index, n], item) => {
      const { flow, observed, trail } = this.histories[index];
      const start = Math.max(0, n - 1 - steps);
      const window = reached.subarray(item * length, (item + 1) * length);
      copyWindow(this.#scores[index], start, window);
      const prompt = { ...sliceRows(flow, observed[start].row, observed[start].row + 1), messages: undefined };
      return new Loop(
        new Venue({ prompt, random }, this.coder.codec.sizes, noRepairs(), steps),
        trail.fork(start),
        this.coder,
        window,
      );
    });
    for (let step = 0; step < steps; step++) {
      const states = reached.subarray(0, loops.length * length);
      const { scores } = await generate.run({ ...weights, states, ...this.#noise(loops.length, random) });
      for (const [item, loop] of loops.entries()) loop.act(this.coder.decodeOrder(scores, item * ORDER_WIDTH));
    }
    const mix = new Float32Array(size).map(() => random.uniform());
    return { ...real, reached, mix, ...this.#noise(size, random) };
  }

  /**
   * A critic's loss says little about the generator, so this stands in: the root mean square difference between real and
   * generated orders in the means of an order's traits, alone and times each feature of the state before it.
   */
  async mismatch(generate: Generate, size: number, weights: Values, seed: number): Promise<number> {
    const random = new Random(seed, "held out");
    const chosen = evenlySpread(this.places, HELD_OUT_ORDERS);
    const sums: number[] = [];
    for (let first = 0; first < chosen.length; first += size) {
      const { states, order } = this.#real(
        Array.from({ length: size }, (_, i) => chosen[(first + i) % chosen.length]),
        random,
      );
      const { scores } = await generate.run({ ...weights, states, ...this.#noise(size, random) });
      for (let item = 0; item < size; item++) {
        const end = ((item + 1) * states.length) / size;
        const factors = [1, ...states.subarray(end - STATE_WIDTH, end)];
        const [seen, made] = [order, scores].map((each) =>
          traits(this.coder.decodeOrder(each, item * ORDER_WIDTH), each.subarray(item * ORDER_WIDTH)),
        );
        let at = 0;
        for (const [i, trait] of seen.entries())
          for (const factor of factors) sums[at] = (sums[at++] ?? 0) + (trait - made[i]) * factor;
      }
    }
    return Math.hypot(...sums) / Math.sqrt(sums.length) / (size * Math.ceil(chosen.length / size));
  }
}

/** Which of the six pairs of type and side it is, and the scores that apply to it with their squares. */
function traits({ type, side, isRound }: Order, [depth, cancelDepth, oddSize, roundSize]: Float32Array): number[] {
  const kinds = KINDS.map((kind) => Number(type === kind.type && side === kind.side));
  const sized = type !== CANCEL;
  const scores = [
    type === LIMIT ? depth : 0,
    sized ? 0 : cancelDepth,
    sized && !isRound ? oddSize : 0,
    sized && isRound ? roundSize : 0,
  ];
  return [
    ...kinds,
    Number(sized && isRound === 1),
    ...scores.map((score) => score / 2),
    ...scores.map((score) => score ** 2 / 4),
  ];
}
