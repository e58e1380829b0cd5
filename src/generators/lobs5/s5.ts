// The S5 block (Smith, Warrington and Linderman, arXiv 2208.04933). H is the width, and P the number of complex modes.
import { Matrix, SingularValueDecomposition } from "ml-matrix";
import { dense } from "../../nn/layers.js";
import * as op from "../../nn/ops/index.js";
import type { Initialiser, Parameter } from "../../nn/parameters.js";
import type { Tensor } from "../../nn/tensor.js";
import { norm } from "../tokens/layers.js";
import type { Memory } from "../tokens/stepper.js";

export interface S5Options {
  /** The nominal state size, 2P. */
  state: number;
  /** The state starts as this many equal HiPPO blocks. */
  stateBlocks: number;
  /** The length of a training sequence. */
  span: number;
  bidirectional: boolean;
  /** With it, x is one step and the layer is recurrent. */
  memory?: Memory;
}

/** Every mode falls by at least e to this power over a training sequence, so longer rollouts meet no new states. */
const FORGETTING = 2;
/** GELU(y) ≈ y · σ(1.702 y) (Hendrycks and Gimpel, 2016). */
const GELU_SLOPE = 1.702;

/** The ω of the eigenvalues −½ ± iω of the normal part of the HiPPO matrix: its skew part has each twice as a singular value. */
export function hippoFrequencies(size: number): number[] {
  const skew = Matrix.zeros(size, size);
  for (let n = 0; n < size; n++) {
    for (let k = 0; k < size; k++) skew.set(n, k, (Math.sign(k - n) * Math.sqrt((2 * n + 1) * (2 * k + 1))) / 2);
  }
  return new SingularValueDecomposition(skew).diagonal.filter((_, i) => i % 2 === 0);
}

function normal(variance: number): Initialiser {
  return (random) => Math.sqrt(variance) * random.normal();
}

/** By zero-order hold: the rate ΛΔ [P], and B̄ = (e^(ΛΔ) − 1) / Λ · B [H, P], each as a pair. */
function discretise(parameter: Parameter, width: number, options: S5Options): Record<"rate" | "into", Tensor[]> {
  const modes = options.state / 2;
  const slowest = FORGETTING / options.span;
  let start: number[] | undefined;
  const frequency = parameter("frequency", [modes], (_, i) => {
    start ??= hippoFrequencies(options.state / options.stateBlocks);
    return start[i % start.length];
  });
  const step = op.exp(parameter("logStep", [modes], (random) => random.uniform() * Math.log(slowest)));
  const damping = op.add(op.exp(parameter("logDamping", [modes], () => Math.log(0.5))), op.div(slowest, step));
  const rate = [op.neg(op.mul(damping, step)), op.mul(frequency, step)];

  const [real, imaginary] = op.complexExp(rate);
  const squaredSize = op.add(op.square(damping), op.square(frequency));
  const inverse = [damping, frequency].map((part) => op.neg(op.div(part, squaredSize)));
  const b = ["real", "imaginary"].map((part) => parameter(`in.${part}`, [width, modes], normal(0.5 / width)));
  return { rate, into: times(times([op.sub(real, 1), imaginary], inverse), b) };
}

function times([a, b]: readonly Tensor[], [x, y]: readonly Tensor[]): Tensor[] {
  return [op.sub(op.mul(a, x), op.mul(b, y)), op.add(op.mul(a, y), op.mul(b, x))];
}

/** xₜ = e^(ΛΔ) ⊙ xₜ₋₁ + B̄uₜ and yₜ = 2 Re(Cxₜ) + D ⊙ uₜ, on u [B, T, H]. The 2 and the sign of Im are part of C. */
function s5(outer: Parameter, name: string, u: Tensor, options: S5Options): Tensor {
  const parameter: Parameter = (own, shape, initialise) => outer(`${name}.${own}`, shape, initialise);
  const [batch, steps, width] = u.shape;
  const modes = options.state / 2;
  const { memory } = options;
  const { rate, into } = discretise(parameter, width, options);
  const driven = into.map((part) => op.linear(op.reshape(u, [-1, width]), part)); // [B × T, P]

  const scanned = (order: (x: Tensor) => Tensor): Tensor[] => {
    const byMode = driven.map((part) => order(op.reshape(op.transpose(part), [modes, batch, steps])));
    return op.decayScan(rate, byMode).map((part) => op.transpose(op.reshape(order(part), [modes, -1])));
  };
  const stepped = ({ recall, keep }: Memory): Tensor[] => {
    const before = [0, 1].map((part) => recall(`${name}.${part}`, [batch, modes]));
    const states = times(op.complexExp(rate), before).map((part, i) => op.add(part, driven[i]));
    for (const [part, state] of states.entries()) keep(`${name}.${part}`, state);
    return states;
  };
  const states = memory ? stepped(memory) : scanned((x) => x);
  if (options.bidirectional) states.push(...scanned((x) => op.reverse(x, 2)));

  const direct = op.reshape(op.mul(u, parameter("direct", [width], normal(1))), [-1, width]);
  const readOut = (y: Tensor, state: Tensor, i: number): Tensor =>
    op.linear(state, parameter(`out.${i}.weight`, [modes, width], normal(2 / modes)), y);
  return op.reshape(states.reduce(readOut, direct), u.shape);
}

/** [B, T, H] → [B, T, H]: x + g ⊙ σ(Wg + b), where g = GELU(S5(norm(x))). */
export function s5Block(parameter: Parameter, name: string, x: Tensor, options: S5Options): Tensor {
  const y = s5(parameter, name, norm(parameter, `${name}.norm`, x), options);
  const g = op.mul(y, op.sigmoid(op.mul(y, GELU_SLOPE)));
  return op.add(x, op.mul(g, op.sigmoid(dense(parameter, `${name}.gate`, g, x.shape[2]))));
}
