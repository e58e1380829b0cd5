import type { Embeddings } from "../../measures/lob-id/embeddings.js";
import { type AdamState, adamStep, startAdam } from "../../nn/adam.js";
import type { MomentAttack } from "../../result/study.js";
import { sum } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import { type Differentiable, WINDOW_SIZE } from "./differentiable.js";
import { MomentGap, shapeLoss } from "./losses.js";

/** A step moves the windows in this many groups. Each meets the moments that those before it left, and mends them. */
export const GROUPS = 16;

const DISTORTION = { steps: 20, learningRate: 0.05, ceiling: 2 };
const POLISHING = { steps: 30, learningRate: 0.025, leastRate: 1e-4, goal: 0.2 };
/** A step of polishing that leaves more than this share of the loss is a plateau, and halves the rate. */
const PLATEAU = 0.95;
/** Less momentum than usual, since the other groups move between two steps of one. */
const ADAM = { beta1: 0.5 };

export const MOST_STEPS = DISTORTION.steps + POLISHING.steps;

export interface Goal {
  /** The pool whose moments are to be kept, and the sample whose shape is to be left. */
  target: Embeddings;
  reference: Embeddings;
  /** τ */
  threshold: number;
  random: Random;
  onStep(step: MomentAttack["steps"][number]): void;
}

function unit(vector: Float64Array): Float64Array {
  const length = Math.sqrt(sum(vector.map((value) => value * value)));
  return vector.map((value) => value / length || 0);
}

/** Changes the features of its windows, and their embeddings, in place. */
export class Attacker {
  readonly gap: MomentGap;

  constructor(
    readonly network: Differentiable,
    readonly features: Float32Array,
    readonly embeddings: Embeddings,
    readonly goal: Goal,
  ) {
    this.gap = new MomentGap(goal.target, embeddings);
  }

  /** Raises the shape loss, under a penalty that holds the moment loss near 2τ. */
  async distort(): Promise<void> {
    const groups = this.#startGroups();
    for (let step = 0; step < DISTORTION.steps; step++) {
      const shape = shapeLoss(this.embeddings, this.goal.reference, this.goal.random);
      await this.#step(groups, DISTORTION.learningRate, shape.gradient);
      this.goal.onStep({ phase: "distortion", momentLoss: this.gap.loss(), shapeLoss: shape.loss });
    }
  }

  /** Lowers the moment loss alone. */
  async polish(): Promise<void> {
    const { reference, random, threshold, onStep } = this.goal;
    const groups = this.#startGroups();
    let rate = POLISHING.learningRate;
    let momentLoss = this.gap.loss();
    for (let step = 0; step < POLISHING.steps && momentLoss >= POLISHING.goal * threshold; step++) {
      const before = momentLoss;
      await this.#step(groups, rate);
      momentLoss = this.gap.loss();
      if (momentLoss > PLATEAU * before) rate = Math.max(POLISHING.leastRate, rate / 2);
      onStep({ phase: "polishing", momentLoss, shapeLoss: shapeLoss(this.embeddings, reference, random).loss });
    }
  }

  #startGroups(): AdamState[] {
    const size = this.features.length / GROUPS;
    return Array.from({ length: GROUPS }, (_, i) => startAdam({ x: this.features.subarray(i * size, (i + 1) * size) }));
  }

  async #step(groups: AdamState[], rate: number, shapeGradient?: Float64Array): Promise<void> {
    const { width, data } = this.embeddings;
    for (const [group, state] of groups.entries()) {
      const { x } = state.weights;
      const count = x.length / WINDOW_SIZE;
      const first = group * count * width;
      const before = { count, width, data: data.subarray(first, first + count * width) };
      const moments = unit(this.gap.gradient(before));
      const shape = shapeGradient && unit(shapeGradient.subarray(first, first + count * width));
      // The penalty outweighs the shape loss exactly where the moment loss passes its ceiling.
      const penalty = this.gap.loss() / (DISTORTION.ceiling * this.goal.threshold);
      const upstream = Float32Array.from(moments, (slope, i) =>
        shape ? (penalty * slope - shape[i]) / (1 + penalty) : slope,
      );
      adamStep(state, { x: await this.network.pullBack(x, upstream) }, rate, ADAM);
      const after = await this.network.embed(x);
      this.gap.replace(before, after);
      before.data.set(after.data);
    }
  }
}
