// LOBGAN's generator and critic, and the conditional WGAN-GP loss (Gulrajani et al. 2017, arXiv 1704.00028).
// B examples, T states, H the LSTM's width and the length of the noise.
import { gradients } from "../../nn/gradients.js";
import { crossEntropy, dense, lstm } from "../../nn/layers.js";
import * as op from "../../nn/ops/index.js";
import { type Parameter, zeros } from "../../nn/parameters.js";
import { constant, input, type Tensor, type Values } from "../../nn/tensor.js";
import type { Random } from "../../stats/random.js";
import { SCORE_LIMIT } from "../learned/scale.js";
import { KINDS, MARKS, ORDER_WIDTH } from "./orders.js";
import { STATE_WIDTH } from "./states.js";

export interface Sizes {
  width: number;
  context: number;
  /** How often each kind of order occurs, which is where the generator starts. */
  kinds: readonly number[];
}

const PENALTY = 10;
/** Turns a softmax into a choice. */
const SHARPNESS = 1e4;
/** The generator learns at this share of the critic's rate, or the two chase each other in circles. */
const PACE = 0.1;
const LEAK = 0.2;
/** The length that the convolutions take down to 31, 14 and 7. */
const STACK_LENGTH = 64;
/** Kernel size and channels of each. */
const STACK = [
  [4, 32],
  [4, 16],
  [2, 1],
];

/** A convolution of stride 2 without padding, [B, L, C] → [B, (L − size) / 2 + 1, units], for a size of 2 or 4. */
function strided(parameter: Parameter, name: string, x: Tensor, size: number, units: number): Tensor {
  const pairs = x.shape[1] >> 1;
  const paired = op.reshape(op.slice(x, 1, 0, 2 * pairs), [x.shape[0], pairs, -1]);
  const seen = size === 2 ? paired : op.concat([op.slice(paired, 1, 0, pairs - 1), op.slice(paired, 1, 1, pairs)], 2);
  return dense(parameter, name, seen, units);
}

/** [B, 64 · C] → [B, 7] */
function stack(parameter: Parameter, name: string, x: Tensor): Tensor {
  const start = op.reshape(x, [x.shape[0], STACK_LENGTH, -1]);
  const end = STACK.reduce(
    (y, [size, units], i) => strided(parameter, `${name}.conv${i}`, op.leakyRelu(y, LEAK), size, units),
    start,
  );
  return op.reshape(end, [x.shape[0], -1]);
}

/** The LSTM's last hidden state beside the latest market state, which so needs no learning to get through. */
function read(parameter: Parameter, name: string, states: Tensor, width: number): Tensor {
  return op.concat([lstm(parameter, name, states, width), op.pick(states, 1, -1)], 1);
}

/** Adam moves a weight by its rate whatever the gradient's size, so one stored divided by `pace` learns that much slower. */
function slowed(stored: Parameter, pace: number): Parameter {
  return (name, shape, initialise) =>
    op.mul(
      stored(name, shape, (random, i) => initialise(random, i) / pace),
      pace,
    );
}

export function statesInput(name: string, { context }: Sizes, batch: number): Tensor {
  return input(name, [batch, context, STATE_WIDTH]);
}

/** The inputs `noise` [B, H] and `gumbel` [B, 6], for one example from each stream. */
export function drawNoise(randoms: readonly Random[], width: number): Values {
  const [noise, gumbel] = [width, KINDS.length].map((each) => new Float32Array(randoms.length * each));
  randoms.forEach((random, item) => {
    for (let i = 0; i < width; i++) noise[item * width + i] = random.normal();
    for (let i = 0; i < KINDS.length; i++) gumbel[item * KINDS.length + i] = -Math.log(random.exponential());
  });
  return { noise, gumbel };
}

/** States [B, T, 9] and the inputs of `drawNoise` → an order [B, 11], and the logits [B, 6] that its kind is drawn from. */
export function generatorNetwork(
  stored: Parameter,
  { width, kinds }: Sizes,
  states: Tensor,
): { scores: Tensor; logits: Tensor } {
  const [batch] = states.shape;
  const parameter = slowed(stored, PACE);
  const reading = read(parameter, "generator.lstm", states, width);
  const joined = op.concat([reading, input("noise", [batch, width])], 1);
  const made = op.tanh(stack(parameter, "generator", dense(parameter, "generator.in", joined, 2 * STACK_LENGTH)));

  // The kind is drawn exactly, by Gumbel's maximum, and its gradient is that of its probabilities.
  const basis = op.concat([reading, made], 1);
  const odds = op.linear(
    basis,
    parameter("generator.kind.weight", [basis.shape[1], KINDS.length], zeros),
    parameter("generator.kind.bias", [KINDS.length], zeros),
  );
  const logits = op.add(odds, constant(kinds.map(Math.log)));
  const drawn = op.softmax(op.mul(op.add(logits, input("gumbel", logits.shape)), SHARPNESS));
  const chances = op.softmax(logits);
  const kind = op.add(chances, op.stopGradient(op.sub(drawn, chances)));
  return { scores: op.concat([op.mul(op.slice(made, 1, 0, MARKS.length), SCORE_LIMIT), kind], 1), logits };
}

/** The critic's reading of the states and an order [B, 11] → [B, 1]. */
function judge(parameter: Parameter, reading: Tensor, order: Tensor): Tensor {
  const joined = dense(parameter, "critic.in", op.concat([reading, order], 1), STACK_LENGTH);
  // Miyato and Koyama's projection (arXiv 1802.05637), by which the critic soon sees how orders depend on the state.
  const projected = op.sum(op.mul(order, dense(parameter, "critic.projection", reading, ORDER_WIDTH)), [1], true);
  return op.add(dense(parameter, "critic.out", stack(parameter, "critic", joined), 1), projected);
}

function norms(slopes: Tensor): Tensor {
  return op.sqrt(op.add(op.sum(op.square(slopes), [1]), 1e-12));
}

/**
 * The critic's loss, D(fake) − D(real) + penalty. The gradient turns round where it enters the generator, which so
 * minimises −D(fake) in the same pass, and is multiplied by the input `turn`: 1 on the generator's steps, otherwise 0.
 * `reached` holds the states after unrolling, and `mix` [B, 1] how far each penalised point lies from real to fake.
 *
 * The critic learns little about rare kinds, so the generator also minimises the cross-entropy of the real order's kind,
 * times the input `likelihood` [B, 1]. That must be 0 where unrolling has changed the states.
 */
export function adversarialLoss(parameter: Parameter, sizes: Sizes, batch: number): Tensor {
  const [real, reached] = ["states", "reached"].map((name) => statesInput(name, sizes, batch));
  const order = input("order", [batch, ORDER_WIDTH]);
  const { scores: made, logits } = generatorNetwork(parameter, sizes, reached);
  const turn = input("turn", [1]);
  const fixed = op.stopGradient(made);
  const fake = op.add(fixed, op.mul(op.sub(fixed, made), turn));

  const readings = read(parameter, "critic.lstm", op.concat([real, reached], 0), sizes.width);
  const [realReading, fakeReading] = [0, batch].map((from) => op.slice(readings, 0, from, from + batch));
  const gap = op.mean(op.sub(judge(parameter, fakeReading, fake), judge(parameter, realReading, order)));

  const between = (from: Tensor, to: Tensor): Tensor =>
    op.add(from, op.mul(input("mix", [batch, 1]), op.sub(to, from)));
  const point = [between(realReading, fakeReading), between(order, fixed)];
  const [byReading, byOrder] = gradients(judge(parameter, point[0], point[1]), point).map(norms);
  // The slope in the states is only capped, or the critic could gain without limit from telling unrolled states apart.
  const penalty = op.mean(op.add(op.square(op.sub(byOrder, 1)), op.square(op.relu(op.sub(byReading, 1)))));
  const kinds = op.mul(op.slice(order, 1, MARKS.length, ORDER_WIDTH), input("likelihood", [batch, 1]));
  return op.add(op.add(gap, op.mul(penalty, PENALTY)), crossEntropy(logits, op.mul(kinds, turn)));
}
