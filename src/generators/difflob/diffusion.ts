// The variance-preserving diffusion with β from 0.1 to 20, as a 100-step DDPM.
import { crossEntropy } from "../../nn/layers.js";
import * as op from "../../nn/ops/index.js";
import type { Parameter } from "../../nn/parameters.js";
import { input, type Tensor, type Values } from "../../nn/tensor.js";
import { pickByWeight } from "../../stats/categorical.js";
import type { Random } from "../../stats/random.js";
import { CHANNELS, cellsOf, MARK, STATE_CHANNELS } from "./frames.js";
import { denoise, modulation, type Sizes, STEP_FEATURES, STEP_FREQUENCIES } from "./network.js";

export const STEPS = 100;
const [FIRST_BETA, LAST_BETA] = [0.001, 0.2];
/** Beyond this a mark is certain anyway, and its rivals' chances would underflow, which is slow. */
const MOST_EVIDENCE = 8;
const MARK_WEIGHT = 0.5;

/** ᾱ, the share of the variance at each step that is signal. */
const SIGNAL = new Float64Array(STEPS);
for (let k = 0; k < STEPS; k++)
  SIGNAL[k] = (SIGNAL[k - 1] ?? 1) * (1 - FIRST_BETA - ((LAST_BETA - FIRST_BETA) * k) / (STEPS - 1));

export function windowShape({ context, levels }: Sizes, batch: number): number[] {
  return [batch, context, CHANNELS * cellsOf(levels)];
}

/** For each step k, the log likelihood ratio of a unit in a mark's cell, and sin and cos of k · 10^(−4j/63). */
export function stepFeatures(steps: readonly number[]): Float32Array {
  const features = steps.flatMap((k) => {
    const angles = Array.from({ length: STEP_FREQUENCIES }, (_, j) => k * 10 ** ((-4 * j) / (STEP_FREQUENCIES - 1)));
    const evidence = Math.min(MOST_EVIDENCE, (MARK * Math.sqrt(SIGNAL[k])) / (1 - SIGNAL[k]));
    return [evidence, ...angles.map(Math.sin), ...angles.map(Math.cos)];
  });
  return Float32Array.from(features);
}

/** The velocity's mean squared error and the marks' cross-entropy, from the inputs of `noised` and `conditionInputs`. */
export function diffusionLoss(parameter: Parameter, sizes: Sizes, batch: number): Tensor {
  const [noisy, step] = [input("noisy", windowShape(sizes, batch)), input("step", [batch, STEP_FEATURES])];
  const { velocity, marks } = denoise(parameter, sizes, noisy, step, modulation(parameter, sizes, batch));
  const error = op.mean(op.square(op.sub(velocity, input("velocity", velocity.shape))));
  return op.add(error, op.mul(crossEntropy(marks, input("marks", marks.shape)), MARK_WEIGHT));
}

/** Each window with noise of a random step, and the targets. Steps are drawn as sampling spaces them. */
export function noised(windows: readonly Float32Array[], levels: number, random: Random): Values {
  const { length } = windows[0];
  const half = STATE_CHANNELS * cellsOf(levels);
  const [noisy, velocity, marks] = [length, length / 2, length].map((each) => new Float32Array(windows.length * each));
  const steps = windows.map((clean, item) => {
    const k = Math.floor(STEPS * random.uniform() ** SPACING);
    const [signal, noise] = [Math.sqrt(SIGNAL[k]), Math.sqrt(1 - SIGNAL[k])];
    for (let from = 0, at = item * length; from < length; from += 2 * half, at += 2 * half) {
      for (let i = 0; i < half; i++) {
        const [value, mark, epsilon] = [clean[from + i], clean[from + half + i], random.normal()];
        noisy[at + i] = signal * value + noise * epsilon;
        velocity[at / 2 + i] = signal * epsilon - noise * value;
        noisy[at + half + i] = signal * mark + noise * random.normal();
        if (mark !== 0) marks[at + i + (mark < 0 ? half : 0)] = 1;
      }
    }
    return k;
  });
  return { noisy, velocity, marks, step: stepFeatures(steps) };
}

/** The power by which steps crowd towards low noise. The last third of the schedule holds under 1% signal. */
const SPACING = 1.5;

/** `count` of the steps, from the noisiest down to 0. */
export function samplingSteps(count: number): number[] {
  const step = (i: number): number => i + Math.round((STEPS - count) * (i / count) ** SPACING);
  return Array.from({ length: count }, (_, i) => step(count - 1 - i));
}

/**
 * One ancestral step in place, from step `k` to the earlier step `next`, or to clean data if there is none. Prices and
 * sizes head for their predicted mean, and each frame's mark for one drawn from `chances`.
 */
export function stepBack(
  x: Float32Array,
  predicted: Record<"velocity" | "chances", Float32Array>,
  [k, next]: number[],
  levels: number,
  random: Random,
): void {
  const [now, then] = [SIGNAL[k], next === undefined ? 1 : SIGNAL[next]];
  const beta = 1 - now / then;
  const [signal, noise] = [Math.sqrt(now), Math.sqrt(1 - now)];
  const [ofClean, ofNoisy] = [(Math.sqrt(then) * beta) / (1 - now), (Math.sqrt(1 - beta) * (1 - then)) / (1 - now)];
  const exact = Math.sqrt((beta * (1 - then)) / (1 - now));
  // A mean is less varied than the data, which more noise makes up for: the geometric mean of DDPM's two choices.
  const wider = Math.sqrt(exact * Math.sqrt(beta));
  const half = STATE_CHANNELS * cellsOf(levels);
  for (let at = 0; at < x.length; at += 2 * half) {
    for (let i = 0; i < half; i++) {
      const clean = signal * x[at + i] - noise * predicted.velocity[at / 2 + i];
      x[at + i] = ofClean * clean + ofNoisy * x[at + i] + wider * random.normal();
      x[at + half + i] = ofNoisy * x[at + half + i] + exact * random.normal();
    }
    const mark = pickByWeight(predicted.chances.subarray(at, at + 2 * half), random.uniform());
    x[at + half + (mark % half)] += ofClean * (mark < half ? MARK : -MARK);
  }
}
