// DeepLOB as in the paper: Zhang, Zohren and Roberts (2019), arXiv 1808.03668. B windows of T rows.
import { convolution, dense, lstm } from "../../../nn/layers.js";
import {
  concat,
  convolve,
  leakyRelu,
  mean,
  mergeLanes,
  reshape,
  slidingMax,
  transpose,
} from "../../../nn/ops/index.js";
import { he, type Parameter, zeros } from "../../../nn/parameters.js";
import type { Tensor } from "../../../nn/tensor.js";
import { CLASSES, COLUMNS, DIMENSIONS, WINDOW_ROWS } from "./dimensions.js";

const BLOCK_CHANNELS = 16;
const BRANCH_CHANNELS = DIMENSIONS / 3;
const LSTM_UNITS = 64;
/** The blocks join price with size, then ask with bid, then the ten levels. */
const BLOCK_SPANS = [2, 2, 10];

/** The rows that each stage reads before and after its own: six kernels of 4, then Inception, whose widest is 5. */
export const REACHES = [...new Array<number[]>(6).fill([1, 2]), [2, 2]];

/** The only operations that read other rows than their own. */
export interface AcrossRows {
  convolve(x: Tensor, kernel: Tensor, bias: Tensor, stage: number): Tensor;
  slidingMax(x: Tensor, size: number, stage: number): Tensor;
}

/** Features [B, T, 40] → the Inception module's output [B, 1, T, 96]. */
export function trunk(parameter: Parameter, features: Tensor, across: AcrossRows = { convolve, slidingMax }): Tensor {
  const widen = (name: string, x: Tensor): Tensor => leakyRelu(convolution(parameter, name, x, 1, BRANCH_CHANNELS, he));
  const alongTime = (name: string, x: Tensor, stage: number, size: number): Tensor =>
    leakyRelu(convolution(parameter, name, x, size, x.shape[3], he, (...inputs) => across.convolve(...inputs, stage)));

  const [batch, rows] = features.shape;
  let x = reshape(transpose(features), [batch, COLUMNS, rows, 1]);
  for (const [i, span] of BLOCK_SPANS.entries()) {
    const [name, channels] = [`block${i + 1}`, x.shape[3]];
    const kernel = parameter(`${name}.merge.weight`, [span, channels, BLOCK_CHANNELS], he(span * channels));
    x = leakyRelu(mergeLanes(x, kernel, parameter(`${name}.merge.bias`, [BLOCK_CHANNELS], zeros)));
    x = alongTime(`${name}.time1`, x, 2 * i, 4);
    x = alongTime(`${name}.time2`, x, 2 * i + 1, 4); // [B, 20, T, 16], then 10 lanes, then 1
  }

  const stage = REACHES.length - 1;
  const branch = (name: string, size: number): Tensor =>
    alongTime(`${name}.time`, widen(`${name}.widen`, x), stage, size);
  const pooled = widen("pool.widen", across.slidingMax(x, 3, stage));
  return concat([branch("short", 3), branch("long", 5), pooled], -1);
}

/** The Inception output of B windows, [..., 96] with B · T rows in all → their embeddings [B, 96]. */
export function meanOverTime(inception: Tensor): Tensor {
  return mean(reshape(inception, [-1, WINDOW_ROWS, DIMENSIONS]), [1]);
}

/** Features [B, T, 40] → the logits of down, stationary and up [B, 3]. */
export function deepLob(parameter: Parameter, features: Tensor): Tensor {
  const inception = reshape(trunk(parameter, features), features.shape.with(-1, DIMENSIONS));
  return dense(parameter, "classes", lstm(parameter, "lstm", inception, LSTM_UNITS), CLASSES);
}
