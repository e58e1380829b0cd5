// DiffLOB's denoiser (Wang and Ventre 2026, arXiv 2602.03776): gated, dilated convolutions over price levels and time,
// modulated by the diffusion step and the conditions, with a control module in front of each block.
// B examples, C channels, E embedding, R cells of a frame, T rows of a window. Maps are [B, C, R, T].
import { dense } from "../../nn/layers.js";
import * as op from "../../nn/ops/index.js";
import { glorot, type Parameter, uniform, zeros } from "../../nn/parameters.js";
import { constant, input, type Tensor } from "../../nn/tensor.js";
import { GLOBALS, SERIES } from "./conditions.js";
import { CHANNELS, cellsOf, MARK, STATE_CHANNELS } from "./frames.js";

export interface Sizes {
  width: number;
  embedding: number;
  blocks: number;
  groups: number;
  context: number;
  levels: number;
  /** Whether the control modules take part. */
  controlled: boolean;
}

/** What the conditions do to each block. It is the same at every diffusion step, so sampling computes it once. */
export type Modulation = Record<string, Tensor>;

export const CONTROL = "control";
const DILATIONS = [1, 2, 4, 8, 16];
export const STEP_FREQUENCIES = 64;
const NORM_EPSILON = 1e-5;
/** The marks' log shares span several units, so their biases learn this many times faster. */
const MARK_PACE = 4;

function silu(x: Tensor): Tensor {
  return op.mul(x, op.sigmoid(x));
}

function conv(
  parameter: Parameter,
  name: string,
  x: Tensor,
  units: number,
  { size = [1, 1], dilation = 1, zero = false } = {},
): Tensor {
  const [channels, taps] = [x.shape[1], size[0] * size[1]];
  const kernel = parameter(`${name}.weight`, [units, channels, ...size], zero ? zeros : glorot(taps * channels, units));
  return op.convolveGrid(x, kernel, parameter(`${name}.bias`, [units], zeros), dilation);
}

/** FiLM's 1 + γ and β from a two-layer network on a vector [B, E] or a map. Both start as no change. */
function film(parameter: Parameter, name: string, x: Tensor, hidden: number, width: number): [Tensor, Tensor] {
  const isMap = x.shape.length > 2;
  const inner = silu((isMap ? conv : dense)(parameter, `${name}.hidden`, x, hidden));
  const [gamma, beta] = [`${name}.gamma`, `${name}.beta`].map((part) => {
    if (isMap) return conv(parameter, part, inner, width, { zero: true });
    const vector = op.linear(
      inner,
      parameter(`${part}.weight`, [hidden, width], zeros),
      parameter(`${part}.bias`, [width], zeros),
    );
    return op.reshape(vector, [-1, width, 1, 1]);
  });
  return [op.add(gamma, 1), beta];
}

/** [B, T, channels · R] → [B, channels, R, T] */
function toMap(frames: Tensor, cells: number): Tensor {
  const [batch, rows] = frames.shape;
  return op.reshape(op.transpose(frames), [batch, -1, cells, rows]);
}

function seriesMap(batch: number, context: number): Tensor {
  return op.reshape(input("series", [batch, SERIES, context]), [batch, SERIES, 1, context]);
}

/** tanh(W · global) in the paper. The series join it here, alike on both sides and with opposite signs. */
function lean(parameter: Parameter, name: string, global: Tensor, { width, context, levels }: Sizes): Tensor {
  const [batch] = global.shape;
  const sides = constant(
    Array.from({ length: cellsOf(levels) }, (_, cell) => Math.sign(levels - cell)),
    [cellsOf(levels), 1],
  );
  const [alike, opposite] = ["alike", "opposite"].map((part) =>
    conv(parameter, `${name}.${part}`, seriesMap(batch, context), width),
  );
  const overall = op.reshape(dense(parameter, `${name}.lean`, global, width), [batch, width, 1, 1]);
  return op.tanh(op.add(op.add(overall, alike), op.mul(opposite, sides)));
}

function localMap(parameter: Parameter, { width, context, levels }: Sizes, batch: number): Tensor {
  const cells = cellsOf(levels);
  const past = toMap(input("past", [batch, context, CHANNELS * cells]), cells);
  const usual = op.reshape(input("usual", [batch, STATE_CHANNELS * cells]), [batch, -1, cells, 1]);
  // The latest book and the usual one stand beside every row, with a weight that tells how long ago the latest was.
  const steady = conv(parameter, "past.steady", op.concat([op.slice(past, 3, 0, 1), usual], 1), width);
  const recency = parameter("past.recency", [width, 1, context], (_, i) =>
    Math.exp(-(i % context) / 2 ** (Math.floor(i / context) % 8)),
  );
  let seen = op.add(conv(parameter, "past.0", past, width), op.mul(steady, recency));
  seen = op.add(seen, parameter("past.cells", [width, cells, 1], uniform(0.5)));
  for (const layer of [1, 2]) seen = conv(parameter, `past.${layer}`, silu(seen), width, { size: [3, 3] });

  let told = conv(parameter, "series.0", seriesMap(batch, context), width);
  for (const layer of [1, 2]) told = conv(parameter, `series.${layer}`, silu(told), width, { size: [1, 3] });
  // A layer on the two side by side, without first repeating the series for every cell.
  const joined = op.add(
    conv(parameter, "local.past", silu(seen), width),
    conv(parameter, "local.series", silu(told), width),
  );
  return conv(parameter, "local.out", silu(joined), width);
}

/** From the inputs that `conditionInputs` makes. */
export function modulation(parameter: Parameter, sizes: Sizes, batch: number): Modulation {
  const { width, embedding, blocks, controlled } = sizes;
  const local = localMap(parameter, sizes, batch);
  const global = dense(
    parameter,
    "global.1",
    silu(dense(parameter, "global.0", input("globals", [batch, GLOBALS]), embedding)),
    embedding,
  );
  const parts: Modulation = {};
  for (let block = 0; block < blocks; block++) {
    const [globalGain, globalShift] = film(parameter, `block${block}.global`, global, width, width);
    const [gain, shift] = film(parameter, `block${block}.local`, local, width, width);
    Object.assign(parts, {
      [`globalGain${block}`]: globalGain,
      [`globalShift${block}`]: globalShift,
      [`gain${block}`]: gain,
      [`shift${block}`]: shift,
    });
    if (!controlled) continue;
    const name = `${CONTROL}${block}`;
    const [hintGain, hintShift] = film(parameter, `${name}.global`, global, width, width);
    parts[`hint${block}`] = conv(parameter, `${name}.in`, op.add(op.mul(local, hintGain), hintShift), width, {
      zero: true,
    });
    parts[`lean${block}`] = lean(parameter, name, global, sizes);
  }
  return parts;
}

/** The weight of a noisy mark as evidence, and then sines and cosines of the step. */
export const STEP_FEATURES = 1 + 2 * STEP_FREQUENCIES;

/** GroupNorm and then FiLMs by vectors [B, C, 1, 1], all applied to the map as one gain and one shift. */
function groupNorm(parameter: Parameter, name: string, x: Tensor, groups: number, films: Tensor[][]): Tensor {
  const [batch, width] = x.shape;
  const grouped = op.reshape(x, [batch, groups, -1]);
  const centred = op.sub(grouped, op.mean(grouped, [2], true));
  const deviation = op.sqrt(op.add(op.mean(op.square(centred), [2], true), NORM_EPSILON));
  const perChannel = op.reshape(op.broadcast(deviation, [batch, groups, width / groups]), [batch, width, 1, 1]);
  let gain = op.div(
    parameter(`${name}.gain`, [width, 1, 1], () => 1),
    perChannel,
  );
  let shift = parameter(`${name}.bias`, [width, 1, 1], zeros);
  for (const [times, plus] of films) [gain, shift] = [op.mul(gain, times), op.add(op.mul(shift, times), plus)];
  return op.add(op.mul(op.reshape(centred, x.shape), gain), shift);
}

/** Z₂(F(x + hint) + lean), where Z₂ starts at 0. */
function control(parameter: Parameter, block: number, x: Tensor, parts: Modulation): Tensor {
  const width = x.shape[1];
  let y = op.add(x, parts[`hint${block}`]);
  for (const layer of [0, 1]) y = silu(conv(parameter, `${CONTROL}${block}.${layer}`, y, width, { size: [3, 3] }));
  return conv(parameter, `${CONTROL}${block}.out`, op.add(y, parts[`lean${block}`]), width, { zero: true });
}

/** [R, R]: a level that comes or goes moves all cells from its own outward. */
function outwardSpread(levels: number): Tensor {
  const cells = cellsOf(levels);
  const moves = (from: number, to: number): boolean => from !== 0 && to / from >= 1;
  return constant(
    Array.from({ length: cells ** 2 }, (_, i) => Number(moves(Math.floor(i / cells) - levels, (i % cells) - levels))),
    [cells, cells],
  );
}

export interface Prediction {
  /** Of prices and sizes, √ᾱ·ε − √(1 − ᾱ)·x: [B, T, 2R]. */
  velocity: Tensor;
  /** The log odds of each mark, all of + and then all of −: [B, T, 4R]. */
  marks: Tensor;
}

/**
 * From noisy frames [B, T, 4R] and `stepFeatures` [B, 129]. What the noise says of a frame's one mark is known in closed
 * form, so the network sees that and adds what the rest of the window says.
 */
export function denoise(
  parameter: Parameter,
  sizes: Sizes,
  noisy: Tensor,
  step: Tensor,
  parts: Modulation,
): Prediction {
  const { width, embedding, blocks, groups, levels, controlled } = sizes;
  const cells = cellsOf(levels);
  const stepVector = silu(
    dense(
      parameter,
      "step.1",
      silu(dense(parameter, "step.0", op.slice(step, 1, 1, STEP_FEATURES), embedding)),
      embedding,
    ),
  );
  const [state, marked] = [0, 2].map((channel) => op.slice(noisy, 2, channel * cells, (channel + 2) * cells));
  const signed = op.mul(marked, op.reshape(op.slice(step, 1, 0, 1), [-1, 1, 1]));
  const evidence = op.concat([signed, op.neg(signed)], 2);
  const likely = op.mul(op.softmax(evidence), MARK);
  const shifted = op.linear(
    op.sub(op.slice(likely, 2, 0, cells), op.slice(likely, 2, 2 * cells, 3 * cells)),
    outwardSpread(levels),
  );
  const seen = toMap(op.concat([state, likely, shifted], 2), cells);
  let x = op.add(conv(parameter, "in", seen, width), parameter("cells", [width, cells, 1], uniform(0.5)));
  const skips: Tensor[] = [];
  for (let block = 0; block < blocks; block++) {
    const name = `block${block}`;
    if (controlled) x = op.add(x, control(parameter, block, x, parts));
    const films = [
      film(parameter, `${name}.step`, stepVector, 2 * width, width),
      [parts[`globalGain${block}`], parts[`globalShift${block}`]],
    ];
    const modulated = op.add(
      op.mul(groupNorm(parameter, `${name}.norm`, x, groups, films), parts[`gain${block}`]),
      parts[`shift${block}`],
    );
    const both = conv(parameter, `${name}.gated`, modulated, 2 * width, {
      size: [3, 3],
      dilation: DILATIONS[block % DILATIONS.length],
    });
    const gated = op.mul(op.tanh(op.slice(both, 1, 0, width)), op.sigmoid(op.slice(both, 1, width, 2 * width)));
    skips.push(conv(parameter, `${name}.skip`, gated, width));
    if (block < blocks - 1) x = op.add(x, conv(parameter, `${name}.residual`, gated, width));
  }
  const hidden = op.relu(conv(parameter, "out.0", op.relu(skips.reduce((a, b) => op.add(a, b))), width));
  const out = op.transpose(
    op.reshape(conv(parameter, "out.1", hidden, 6, { zero: true }), [noisy.shape[0], -1, noisy.shape[1]]),
  );
  const usual = op.mul(parameter("out.marks", [4 * cells], zeros), MARK_PACE);
  return {
    velocity: op.slice(out, 2, 0, 2 * cells),
    marks: op.add(op.add(op.slice(out, 2, 2 * cells, 6 * cells), usual), evidence),
  };
}
