// DeepLOB as in the paper: Zhang, Zohren and Roberts (2019), arXiv 1808.03668. B windows of T rows.
import { convolution, dense, lstm } from "../../../nn/layers.js";
import {
  concat,
  convolve,
  leakyRelu,
  linear,
  meanPool,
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

/** The one parameter that no gradient moves: a matrix that `fitScaling` sets after training, or else the identity. */
export const SCALING = "scaling.weight";

export const identityEntry = (index: number): number => (index % (DIMENSIONS + 1) === 0 ? 1 : 0);

/** The trunk's output is rows · scaling. The product waits until after the mean over time, where it costs nothing. */
export interface TrunkOutput {
  /** The Inception module's output, [..., 96] with B · T rows in all. */
  rows: Tensor;
  /** Each window's mean over time, before the scaling: [B, 96]. */
  means: Tensor;
  /** [96, 96] */
  scaling: Tensor;
}

/** From features [B, T, 40]. */
export function trunk(
  parameter: Parameter,
  features: Tensor,
  across: AcrossRows = { convolve, slidingMax },
): TrunkOutput {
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
  const branches = [branch("short", 3), branch("long", 5), pooled];
  return {
    rows: concat(branches, -1),
    means: concat(branches.map(meanPool), -1),
    scaling: parameter(SCALING, [DIMENSIONS, DIMENSIONS], (_, index) => identityEntry(index)),
  };
}

/** The embeddings [B, 96]. */
export function meanOverTime({ means, scaling }: TrunkOutput): Tensor {
  return linear(means, scaling);
}

/** The Inception output → the logits of down, stationary and up [B, 3]. */
export function trendHead(parameter: Parameter, rows: Tensor): Tensor {
  const windows = reshape(rows, [-1, WINDOW_ROWS, DIMENSIONS]);
  return dense(parameter, "classes", lstm(parameter, "lstm", windows, LSTM_UNITS), CLASSES);
}

/** Features [B, T, 40] → the logits [B, 3]. */
export function deepLob(parameter: Parameter, features: Tensor): Tensor {
  return trendHead(parameter, trunk(parameter, features).rows);
}
