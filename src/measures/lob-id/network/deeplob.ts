// DeepLOB as in the paper: Zhang, Zohren and Roberts (2019), arXiv 1808.03668. B windows of T rows.
import { convolution, dense, lstm } from "../../../nn/layers.js";
import { concat, leakyRelu, mergeLanes, reshape, slidingMax, transpose } from "../../../nn/ops/index.js";
import { glorot, type Parameter, zeros } from "../../../nn/parameters.js";
import type { Tensor } from "../../../nn/tensor.js";
import { CLASSES, COLUMNS, DIMENSIONS } from "./dimensions.js";

const BLOCK_CHANNELS = 16;
const BRANCH_CHANNELS = DIMENSIONS / 3;
const LSTM_UNITS = 64;
/** The blocks join price with size, then ask with bid, then the ten levels. */
const BLOCK_SPANS = [2, 2, 10];

/** How many rows before and after its own an output of `trunk` depends on: six kernels of 4 and one of 5. */
export const REACH_BACK = 6 * 1 + 2;
export const REACH_AHEAD = 6 * 2 + 2;

/** Features [B, T, 40] → the Inception module's output [B, 1, T, 96]. */
export function trunk(parameter: Parameter, features: Tensor): Tensor {
  const alongTime = (name: string, x: Tensor, size: number, units: number): Tensor =>
    leakyRelu(convolution(parameter, name, x, size, units));

  const [batch, rows] = features.shape;
  let x = reshape(transpose(features), [batch, COLUMNS, rows, 1]);
  for (const [i, span] of BLOCK_SPANS.entries()) {
    const [name, channels] = [`block${i + 1}`, x.shape[3]];
    const start = glorot(span * channels, span * BLOCK_CHANNELS);
    const kernel = parameter(`${name}.merge.weight`, [span, channels, BLOCK_CHANNELS], start);
    x = leakyRelu(mergeLanes(x, kernel, parameter(`${name}.merge.bias`, [BLOCK_CHANNELS], zeros)));
    x = alongTime(`${name}.time1`, x, 4, BLOCK_CHANNELS);
    x = alongTime(`${name}.time2`, x, 4, BLOCK_CHANNELS); // [B, 20, T, 16], then 10 lanes, then 1
  }

  const branch = (name: string, size: number): Tensor =>
    alongTime(`${name}.time`, alongTime(`${name}.widen`, x, 1, BRANCH_CHANNELS), size, BRANCH_CHANNELS);
  const pooled = alongTime("pool.widen", slidingMax(x, 3), 1, BRANCH_CHANNELS);
  return concat([branch("short", 3), branch("long", 5), pooled], -1);
}

/** Features [B, T, 40] → the logits of down, stationary and up [B, 3]. */
export function deepLob(parameter: Parameter, features: Tensor): Tensor {
  const inception = reshape(trunk(parameter, features), features.shape.with(-1, DIMENSIONS));
  return dense(parameter, "classes", lstm(parameter, "lstm", inception, LSTM_UNITS), CLASSES);
}
