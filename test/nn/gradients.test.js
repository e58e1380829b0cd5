import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "../../dist/nn/compile.js";
import { gradients } from "../../dist/nn/gradients.js";
import * as layers from "../../dist/nn/layers.js";
import * as op from "../../dist/nn/ops/index.js";
import { constant, inOrder, input, inputsOf, sizeOf } from "../../dist/nn/tensor.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose } from "../support/harness.js";

const STEP = 2 ** -8;

const positive = (x) => op.add(op.square(x), 0.5);
/** A case is its function and the shape of each argument, written as "2x3 3". */
const on = (shapes, build) => ({ shapes: shapes.split(" ").map((shape) => shape.split("x").map(Number)), build });

const OPERATIONS = {
  add: on("2x1x3 4x1", op.add),
  sub: on("3 2x3", op.sub),
  mul: on("2x3 2x1", op.mul),
  div: on("2x3 3", (a, b) => op.div(a, positive(b))),
  maximum: on("4x3 3", op.maximum),
  neg: on("5", op.neg),
  square: on("5", op.square),
  sqrt: on("5", (x) => op.sqrt(positive(x))),
  exp: on("5", op.exp),
  log: on("5", (x) => op.log(positive(x))),
  tanh: on("5", op.tanh),
  sigmoid: on("5", op.sigmoid),
  step: on("9", (x) => op.mul(x, op.step(x))),
  relu: on("9", op.relu),
  leakyRelu: on("9", (x) => op.leakyRelu(x, 0.2)),
  stopGradient: on("5", (x) => op.add(x, op.stopGradient(op.sub(x, x)))),
  sum: on("2x3x4", (x) => op.sum(x, [0, -1])),
  mean: on("2x3x4", (x) => op.mean(x, [1], true)),
  sumTo: on("2x3x4", (x) => op.sumTo(x, [3, 1])),
  softmax: on("2x4", op.softmax),
  logSoftmax: on("2x4", op.logSoftmax),
  reshape: on("2x6", (x) => op.reshape(x, [-1, 4])),
  transpose: on("2x3x4", (x) => op.transpose(x, [1, 2, 0])),
  broadcast: on("3x1", (x) => op.broadcast(x, [2, 3, 4])),
  slice: on("2x5", (x) => op.slice(x, 1, 1, 3)),
  pick: on("2x5x2", (x) => op.pick(x, 1, -2)),
  pad: on("2x3", (x) => op.pad(x, 0, 1, 2, 0.5)),
  shift: on("2x5", (x) => op.add(op.shift(x, 1, 2), op.shift(x, 1, -1))),
  concat: on("2x1 2x2", (a, b) => op.concat([a, b, b, a, b, a, a, b, a], 1)),
  take: on("2x4x2", (x) => op.take(x, 1, constant([3, 0, 3]))),
  linear: on("2x3x4 4x2 2", op.linear),
  matmul: on("2x3x4 2x4x2", op.matmul),
  outerSum: on("2x3x4 2x3x2", op.outerSum),
  reverse: on("2x3x2", (x) => op.reverse(x, 1)),
  // Eight steps go through the product in runs, five one by one, and a constant kernel through the runtime's own.
  convolve: on("2x8x2 4x2x2 2", (x, kernel, bias) =>
    op.convolve(op.convolve(op.slice(op.convolve(x, kernel, bias), 1, 0, 5), kernel), fixed("kernel", [3, 2, 3])),
  ),
  convolveAbreast: on("2x4x3x2 3x2x2 2", (x, kernel, bias) => op.convolveAbreast(x, kernel, bias, 1, 0)),
  mergeLanes: on("2x4x3x2 2x2x3 3", (x, kernel, bias) =>
    op.mergeLanes(op.mergeLanes(x, kernel, bias), fixed("kernel", [2, 3, 3]), bias),
  ),
  convolveGrid: on("2x2x3x4 1x2x3x3 1", (x, kernel, bias) =>
    op.convolveGrid(
      op.convolveGrid(op.convolveGrid(x, kernel, bias, 2), op.reshape(op.slice(kernel, 2, 0, 1), [2, 1, 1, 3])),
      fixed("kernel", [2, 2, 1, 1]),
    ),
  ),
  slidingMax: on("2x5x2", (x) => op.slidingMax(x, 3)),
  meanPool: on("2x2x3x2", op.meanPool),
  maxPool: on("2x7x2", (x) => op.maxPool(x, 3)),
  linearScan: on("5x2 5x2", op.linearScan),
  normalise: on("2x5", (x) => op.normalise(x, 0.01)),
  squaredRelu: on("9", op.squaredRelu),
  takeAlong: on("2x3", (x) => op.takeAlong(x, constant([2, 2, 0, 1], [2, 2]))),
  complexExp: on("3 3", (a, b) => op.concat(op.complexExp([a, b]), 0)),
  decayScan: on("1 1 1x1x18 1x1x18", (a, b, x, y) =>
    op.mul(op.concat(op.decayScan([op.neg(positive(a)), b], [x, y]), 0), 0.5),
  ),
  lstmStates: on("5x2x3 3x8 2x8 8", op.lstmStates),
};

function fixed(name, shape) {
  const random = new Random(1, name);
  const values = Array.from({ length: sizeOf(shape) }, () => 2 * random.uniform() - 1);
  return constant(values, shape);
}

const LAYERS = {
  dense: on("2x3", (x) => layers.dense(fixed, "a", x, 4)),
  convolution: on("2x5x2", (x) => layers.convolution(fixed, "a", x, 3, 4)),
  lstm: on("2x4x3", (x) => layers.lstm(fixed, "a", x, 2)),
  selfAttention: on("2x3x4", (x) => layers.selfAttention(fixed, "a", x, 2)),
  crossEntropy: on("2x3 2x3", layers.crossEntropy),
};

/** Values in (−1, 1) that are well apart from each other and from 0, so that no difference crosses a kink. */
function spreadValues(sources) {
  const total = sources.reduce((count, { shape }) => count + sizeOf(shape), 0);
  const pool = [...new Random(2).permutation(total)].map((rank) => (2 * (rank - (total >> 1)) + 1) / (total + 1));
  return Object.fromEntries(sources.map(({ name, shape }) => [name, Float32Array.from(pool.splice(0, sizeOf(shape)))]));
}

/** A scalar that weighs every entry differently, and is curved, so that even a linear operation has a second gradient. */
const toScalar = (y, name) => op.sum(op.tanh(op.mul(y, op.mul(fixed(name, y.shape), 0.7))));

async function assertMatchesDifferences(scalar, sources) {
  const slopes = gradients(scalar, sources);
  const program = await compile({ scalar, ...slopes });
  const values = spreadValues(sources);
  const symbolic = await program.run(values);
  for (const [index, { name }] of sources.entries()) {
    const largest = Math.max(...symbolic[index].map(Math.abs));
    assert.ok(largest > 1e-3, `the gradient of ${name} vanishes`);
    for (const [i, value] of values[name].entries()) {
      const at = async (x) => (await program.run({ ...values, [name]: values[name].with(i, x) })).scalar[0];
      const difference = ((await at(value + STEP)) - (await at(value - STEP))) / (2 * STEP);
      assertClose(symbolic[index][i], difference, 3e-4 + 3e-3 * largest, `${name}[${i}]`);
    }
  }
  await program.release();
}

test("every operation and layer has a gradient check", () => {
  assert.deepEqual(Object.keys(OPERATIONS).sort(), Object.keys(op).sort());
  assert.deepEqual(Object.keys(LAYERS).sort(), Object.keys(layers).sort());
});

for (const [name, { shapes, build }] of Object.entries({ ...OPERATIONS, ...LAYERS })) {
  test(`${name}: first and second gradients match finite differences`, async () => {
    const sources = shapes.map((shape, i) => input(`x${i}`, shape));
    const first = toScalar(build(...sources), "first");
    await assertMatchesDifferences(first, sources);
    const parts = gradients(first, sources).map((slope, i) => toScalar(slope, `second ${i}`));
    await assertMatchesDifferences(
      parts.reduce((a, b) => op.add(a, b)),
      sources,
    );
  });
}

test("no gradient passes stopGradient, and an unused source gets zeros", async () => {
  const [x, unused] = [input("x", [2]), input("unused", [3])];
  const [dx, dUnused] = gradients(op.mul(x, op.stopGradient(x)), [x, unused]);
  const result = await (await compile({ dx, dUnused })).run({ x: Float32Array.of(2, 3) });
  assert.deepEqual([...result.dx, ...result.dUnused], [2, 3, 0, 0, 0]);
});

test("a join of 300 tensors keeps their order and stays within WebGPU's limit on buffers", async () => {
  const numbers = Array.from({ length: 300 }, (_, i) => i);
  const parts = numbers.map((i) => constant([i]));
  const joined = op.concat(parts, 0);
  assert.ok(inOrder([joined], inputsOf).every((tensor) => inputsOf(tensor).length < 8));
  assert.deepEqual([...(await (await compile({ joined })).run({})).joined], numbers);
});

test("shapes that do not fit are refused when the graph is built", () => {
  const x = input("x", [2, 3]);
  assert.throws(() => op.add(x, input("y", [2])), /do not broadcast/);
  assert.throws(() => op.matmul(x, x), /Cannot multiply/);
  assert.throws(() => op.reshape(x, [-1, 4]), /cannot become/);
  assert.throws(() => op.concat([x, input("y", [3, 3])], 1), /do not join/);
});
