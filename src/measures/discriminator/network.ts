// LOB-Bench's discriminator (Nagy et al. 2025, arXiv 2502.09172), made small. B examples of T changes.
import { convolution, dense, selfAttention } from "../../nn/layers.js";
import * as op from "../../nn/ops/index.js";
import type { Parameter } from "../../nn/parameters.js";
import type { Tensor } from "../../nn/tensor.js";

/** T must be a multiple of this. */
export const POOLING = 4;

/** [B, T, 3] → the logits of generated and real, [B, 2]. */
export function discriminatorNetwork(parameter: Parameter, x: Tensor): Tensor {
  const fine = op.relu(op.maxPool(convolution(parameter, "fine", x, 3, 16), 2)); // [B, T/2, 16]
  const coarse = op.relu(op.maxPool(convolution(parameter, "coarse", fine, 3, 32), 2)); // [B, T/4, 32]
  const attended = op.add(coarse, selfAttention(parameter, "attention", coarse, 4));
  // A window starts anywhere, so positions mean nothing: average over them where the paper flattens.
  const summary = op.mean(attended, [1]); // [B, 32]
  return dense(parameter, "output", op.relu(dense(parameter, "hidden", summary, 32)), 2);
}
