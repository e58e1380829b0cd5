// Layers own their parameters, under the name they are given. Channels are always the last axis.
import * as op from "./ops/index.js";
import { glorot, type Parameter, zeros } from "./parameters.js";
import { lengthOf, type Tensor } from "./tensor.js";

/** [..., C] → [..., units] */
export function dense(parameter: Parameter, name: string, x: Tensor, units: number): Tensor {
  const channels = lengthOf(x, -1);
  const weight = parameter(`${name}.weight`, [channels, units], glorot(channels, units));
  return op.linear(x, weight, parameter(`${name}.bias`, [units], zeros));
}

/** [..., T, C] → [..., T, units], over `size` steps, zero-padded to keep the length. */
export function convolution(
  parameter: Parameter,
  name: string,
  x: Tensor,
  size: number,
  units: number,
  start = glorot,
  apply: (x: Tensor, kernel: Tensor, bias: Tensor) => Tensor = op.convolve,
): Tensor {
  const channels = lengthOf(x, -1);
  const kernel = parameter(`${name}.weight`, [size, channels, units], start(size * channels, size * units));
  return apply(x, kernel, parameter(`${name}.bias`, [units], zeros));
}

/** [B, T, C] → the last hidden state [B, units]. The forget gate's bias starts at 1. */
export function lstm(parameter: Parameter, name: string, x: Tensor, units: number): Tensor {
  const channels = lengthOf(x, -1);
  const states = op.lstmStates(
    op.transpose(x, [1, 0, 2]),
    parameter(`${name}.weight`, [channels, 4 * units], glorot(channels, 4 * units)),
    parameter(`${name}.recurrent`, [units, 4 * units], glorot(units, 4 * units)),
    parameter(`${name}.bias`, [4 * units], (_, i) => (Math.floor(i / units) === 2 ? 1 : 0)),
  );
  return op.pick(states, 0, -1);
}

/** Multi-head self-attention, [B, T, C] → [B, T, C], with no mask. `heads` divides C. */
export function selfAttention(parameter: Parameter, name: string, x: Tensor, heads: number): Tensor {
  const [batch, steps, channels] = x.shape;
  const swap = [0, 2, 1, 3];
  const [query, key, value] = ["query", "key", "value"].map((role) => {
    const projected = dense(parameter, `${name}.${role}`, x, channels);
    return op.transpose(op.reshape(projected, [batch, steps, heads, -1]), swap); // [B, heads, T, C / heads]
  });
  const scaled = op.mul(query, Math.sqrt(heads / channels));
  const mixed = op.matmul(op.softmax(op.matmul(scaled, op.transpose(key))), value);
  return dense(parameter, `${name}.output`, op.reshape(op.transpose(mixed, swap), x.shape), channels);
}

/** The mean over examples of −Σ target · log softmax(logits). A target is one-hot, times the example's weight if any. */
export function crossEntropy(logits: Tensor, targets: Tensor): Tensor {
  return op.neg(op.mean(op.sum(op.mul(targets, op.logSoftmax(logits)), [-1])));
}
