import type { Values } from "./tensor.js";

export interface AdamOptions {
  /** Decay of the mean gradient. Default 0.9. */
  beta1?: number;
  /** Decay of the mean squared gradient. Default 0.999. */
  beta2?: number;
  /** Default 1e-8. */
  epsilon?: number;
  /** Decoupled from the gradient, as in AdamW. Default 0. */
  weightDecay?: number;
  /** A gradient with a greater norm is scaled down to this. Default: no limit. */
  clipNorm?: number;
}

export interface AdamState {
  /** Updates made so far. */
  step: number;
  weights: Values;
  meanGradient: Values;
  meanSquare: Values;
}

export function mapValues(values: Values, change: (array: Float32Array, name: string) => Float32Array): Values {
  return Object.fromEntries(Object.entries(values).map(([name, array]) => [name, change(array, name)]));
}

export function startAdam(weights: Values): AdamState {
  const blank = (): Values => mapValues(weights, ({ length }) => new Float32Array(length));
  return { step: 0, weights, meanGradient: blank(), meanSquare: blank() };
}

function norm(values: Values): number {
  let squares = 0;
  for (const array of Object.values(values)) for (let i = 0; i < array.length; i++) squares += array[i] * array[i];
  return Math.sqrt(squares);
}

/** One update in place (Kingma and Ba, 2015) of the weights that `gradient` names. */
export function adamStep(state: AdamState, gradient: Values, learningRate: number, options: AdamOptions = {}): void {
  const { beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8, weightDecay = 0, clipNorm } = options;
  const clip = clipNorm === undefined ? 1 : Math.min(1, clipNorm / norm(gradient));
  state.step++;
  const rate = learningRate / (1 - beta1 ** state.step);
  const unbias = 1 / (1 - beta2 ** state.step);
  const shrink = 1 - learningRate * weightDecay;
  for (const [name, slopes] of Object.entries(gradient)) {
    const [weights, means, squares] = [state.weights[name], state.meanGradient[name], state.meanSquare[name]];
    for (let i = 0; i < slopes.length; i++) {
      const slope = slopes[i] * clip;
      means[i] = beta1 * means[i] + (1 - beta1) * slope;
      squares[i] = beta2 * squares[i] + (1 - beta2) * slope * slope;
      weights[i] = shrink * weights[i] - (rate * means[i]) / (Math.sqrt(squares[i] * unbias) + epsilon);
    }
  }
}
