import * as op from "./ops/index.js";
import type { Tensor, Values } from "./tensor.js";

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

const DEFAULTS = { beta1: 0.9, beta2: 0.999, epsilon: 1e-8, weightDecay: 0 };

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

/** What changes from one update to the next: the step size, the factor on the mean square, and that on the weights. */
export function adamRates(step: number, learningRate: number, options: AdamOptions = {}): number[] {
  const { beta1 = DEFAULTS.beta1, beta2 = DEFAULTS.beta2, weightDecay = DEFAULTS.weightDecay } = options;
  return [learningRate / (1 - beta1 ** step), 1 / (1 - beta2 ** step), 1 - learningRate * weightDecay];
}

/** One update in place (Kingma and Ba, 2015) of the weights that `gradient` names. */
export function adamStep(state: AdamState, gradient: Values, learningRate: number, options: AdamOptions = {}): void {
  const { beta1 = DEFAULTS.beta1, beta2 = DEFAULTS.beta2, epsilon = DEFAULTS.epsilon, clipNorm } = options;
  const clip = clipNorm === undefined ? 1 : Math.min(1, clipNorm / norm(gradient));
  const [rate, unbias, shrink] = adamRates(++state.step, learningRate, options);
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

type AdamTensors = Record<Exclude<keyof AdamState, "step">, Tensor>;

/** The same update as a graph, for each parameter. `rates` takes the values of `adamRates`. */
export function adamUpdate(
  parameters: readonly (AdamTensors & { gradient: Tensor })[],
  rates: Tensor,
  options: AdamOptions = {},
): AdamTensors[] {
  const { beta1 = DEFAULTS.beta1, beta2 = DEFAULTS.beta2, epsilon = DEFAULTS.epsilon, clipNorm } = options;
  const [rate, unbias, shrink] = [0, 1, 2].map((i) => op.pick(rates, 0, i));
  const squares = parameters.map(({ gradient }) => op.sum(op.square(gradient))).reduce((a, b) => op.add(a, b));
  const clip = clipNorm === undefined ? 1 : op.div(clipNorm, op.maximum(op.sqrt(squares), clipNorm));
  const blend = (old: Tensor, fresh: Tensor, beta: number): Tensor =>
    op.add(op.mul(old, beta), op.mul(fresh, 1 - beta));
  return parameters.map((parameter) => {
    const slope = op.mul(parameter.gradient, clip);
    const meanGradient = blend(parameter.meanGradient, slope, beta1);
    const meanSquare = blend(parameter.meanSquare, op.square(slope), beta2);
    const change = op.div(op.mul(meanGradient, rate), op.add(op.sqrt(op.mul(meanSquare, unbias)), epsilon));
    return { weights: op.sub(op.mul(parameter.weights, shrink), change), meanGradient, meanSquare };
  });
}
