import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "../../dist/nn/compile.js";
import { gradients } from "../../dist/nn/gradients.js";
import { toOnnx } from "../../dist/nn/onnx.js";
import * as op from "../../dist/nn/ops/index.js";
import { instantiate } from "../../dist/nn/runtime.js";
import { input } from "../../dist/nn/tensor.js";
import { Random } from "../../dist/stats/random.js";
import { assertSameValues, randomValues } from "./values.js";

/** With first and second gradients. Without AVX-512 both programs use the standard operators. */
async function assertBlockedEqualsStandard(build, shapes) {
  const sources = shapes.map((shape, i) => input(`x${i}`, shape));
  const y = op.leakyRelu(op.leakyRelu(build(...sources), 0.3), 0.5);
  const first = gradients(op.sum(op.square(y)), sources);
  const second = gradients(op.add(op.sum(op.tanh(first[0])), op.mean(op.square(first[1]))), sources);
  const outputs = { y, ...[...first, ...second] };
  const values = randomValues(sources);
  const [chosen, standard] = [await compile(outputs), await instantiate(toOnnx(outputs))];
  assertSameValues(await chosen.run(values), await standard.run(values), 1e-4, JSON.stringify(shapes));
  await Promise.all([chosen.release(), standard.release()]);
}

test("convolutions give the same values in blocked and standard operators", async () => {
  const random = new Random(1);
  for (const [channels, units] of [
    [16, 16],
    [16, 16],
    [32, 16],
    [16, 48],
    [32, 32],
    [3, 16],
    [1, 16],
    [16, 5],
  ]) {
    const [batch, lanes, steps, size] = [17, 3, 12, 5].map((most) => 1 + random.integer(most));
    await assertBlockedEqualsStandard(op.convolve, [[batch, lanes, steps, channels], [size, channels, units], [units]]);
  }
});

test("a kernel of even size, which is applied in halves, gives the same values with and without a bias", async () => {
  for (const [size, steps] of [
    [2, 7],
    [4, 1],
    [4, 13],
    [6, 5],
  ]) {
    const shapes = [
      [3, 2, steps, 16],
      [size, 16, 16],
    ];
    await assertBlockedEqualsStandard(op.convolve, shapes);
    await assertBlockedEqualsStandard(op.convolve, [...shapes, [16]]);
  }
});

test("a sliding maximum gives the same values in blocked and standard operators", async () => {
  for (const size of [2, 3, 4]) {
    await assertBlockedEqualsStandard((x, y) => op.slidingMax(op.add(x, y), size), [[2, 3, 9, 16], [16]]);
  }
});

test("a mean over time gives the same values, whether or not its input has been in blocks", async () => {
  for (const units of [16, 32]) {
    const shapes = [[3, 2, 9, 16], [3, 16, units], [units]];
    for (const lanes of [2, 6]) {
      const build = (...inputs) => op.meanPool(op.reshape(op.leakyRelu(op.convolve(...inputs)), [3, lanes, -1, units]));
      await assertBlockedEqualsStandard(build, shapes);
    }
  }
});

test("sequences abreast give the same values in blocked and standard operators", async () => {
  for (const [channels, before, after] of [
    [16, 1, 0],
    [32, 0, 2],
  ]) {
    const build = (x, kernel, bias) => op.convolveAbreast(x, kernel, bias, before, after);
    await assertBlockedEqualsStandard(build, [[2, 5, 7, channels], [4, channels, channels], [channels]]);
  }
});

test("merges give the same values in blocked and standard operators", async () => {
  const random = new Random(2);
  for (const [span, channels] of [
    [2, 1],
    [16, 1],
    [1, 16],
    [2, 16],
    [10, 16],
    [3, 5],
  ]) {
    const [batch, lanes, steps] = [17, 3, 12].map((most) => 1 + random.integer(most));
    await assertBlockedEqualsStandard(op.mergeLanes, [
      [batch, lanes * span, steps, channels],
      [span, channels, 16],
      [16],
    ]);
  }
});

test("a model has blocked operators only when they are asked for", () => {
  const y = op.convolve(input("x", [1, 8, 16]), input("kernel", [3, 16, 16]));
  const mentions = (form) => Buffer.from(toOnnx({ y }, form).bytes).includes("nchwc");
  assert.deepEqual([mentions(undefined), mentions("blocked")], [false, true]);
});
