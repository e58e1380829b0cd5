import * as op from "../../nn/ops/index.js";
import { type Parameter, zeros } from "../../nn/parameters.js";
import { lengthOf, type Tensor } from "../../nn/tensor.js";

/** Group normalisation over the last axis, in groups of `size`. By default there is one, which is layer normalisation. */
export function norm(parameter: Parameter, name: string, x: Tensor, size = lengthOf(x, -1), epsilon = 1e-5): Tensor {
  const shape = [lengthOf(x, -1)];
  const normalised = op.reshape(op.normalise(op.reshape(x, [-1, size]), epsilon), x.shape);
  const gain = parameter(`${name}.gain`, shape, () => 1);
  return op.add(op.mul(normalised, gain), parameter(`${name}.bias`, shape, zeros));
}

/** Tokens [...] → [..., width], from a table that starts as normal draws of this deviation. */
export function embedding(
  parameter: Parameter,
  tokens: Tensor,
  vocabulary: number,
  width: number,
  deviation: number,
): Tensor {
  const table = parameter("embedding", [vocabulary, width], (random) => deviation * random.normal());
  return op.reshape(op.take(table, 0, op.reshape(tokens, [-1])), [...tokens.shape, width]);
}

/** −Σ weight · log softmax(logits)[target], over logits [..., K] and a target and a weight for each row of them. */
export function surprise(logits: Tensor, targets: Tensor, weights: Tensor): Tensor {
  const logs = op.logSoftmax(op.reshape(logits, [-1, lengthOf(logits, -1)]));
  return op.neg(op.sum(op.mul(op.takeAlong(logs, op.reshape(targets, [-1, 1])), op.reshape(weights, [-1, 1]))));
}
