import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { adamStep, startAdam } from "../../dist/nn/adam.js";
import { dense } from "../../dist/nn/layers.js";
import * as op from "../../dist/nn/ops/index.js";
import { input } from "../../dist/nn/tensor.js";
import { train } from "../../dist/nn/train.js";
import { assertClose } from "../support/harness.js";

const BATCH = 8;

/** Least squares for y = 3a − 2b + 1. */
const regression = {
  loss: (parameter) =>
    op.mean(op.square(op.sub(dense(parameter, "line", input("x", [BATCH, 2]), 1), input("y", [BATCH, 1])))),
  batch(random) {
    const x = new Float32Array(2 * BATCH).map(() => random.normal());
    return { x, y: new Float32Array(BATCH).map((_, i) => 3 * x[2 * i] - 2 * x[2 * i + 1] + 1) };
  },
  steps: 30,
  learningRate: 0.1,
  seed: 1,
};

test("training finds the coefficients of a line", async () => {
  const { weights, stopped } = await train({ ...regression, steps: 300 });
  const found = [...weights["line.weight"], ...weights["line.bias"]];
  for (const [i, expected] of [3, -2, 1].entries()) assertClose(found[i], expected, 1e-3);
  assert.equal(stopped, "steps");
});

test("the number of threads changes no bit", async () => {
  const [one, two] = [await train({ ...regression, shards: 3 }), await train({ ...regression, shards: 3, threads: 2 })];
  assert.deepEqual(two.state, one.state);
});

test("nor does it on the portable runtime, whose runs must not overlap", () => {
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined, LOBSCORE_RUNTIME: "wasm" };
  const args = ["--test-reporter=tap", "--test-name-pattern=^the number of threads", fileURLToPath(import.meta.url)];
  assert.match(execFileSync(process.execPath, args, { env, encoding: "utf8" }), /^# pass 1$/m);
});

test("an interrupted run resumes to the same weights", async () => {
  const controller = new AbortController();
  let saved;
  const first = await train({
    ...regression,
    signal: controller.signal,
    onProgress: ({ done }) => done === 7 && controller.abort(),
    onCheckpoint: (state) => {
      saved = structuredClone(state);
    },
  });
  assert.deepEqual([first.stopped, saved.step], ["interrupt", 7]);
  assert.deepEqual((await train({ ...regression, resume: saved })).weights, (await train(regression)).weights);
});

test("early stopping returns the weights of the best check", async () => {
  const losses = [3, 1, 2, 2, 0];
  const validate = async () => losses.shift();
  const { weights, state, stopped } = await train({ ...regression, validate, checkEvery: 2, patience: 2 });
  assert.deepEqual([stopped, state.step, state.best.step], ["patience", 8, 4]);
  assert.deepEqual(weights, (await train({ ...regression, steps: 4 })).weights);
});

test("a spent time budget ends the run with a validated step", async () => {
  const { state, stopped } = await train({ ...regression, seconds: 0, validate: async () => 1 });
  assert.deepEqual([stopped, state.step, state.best.step], ["time", 1, 1]);
});

test("parameters left out of training keep their values", async () => {
  const { weights } = await train({ ...regression, trains: (name) => name !== "line.bias" });
  assert.deepEqual([...weights["line.bias"]], [0]);
});

test("a loss that is not finite is an error", async () => {
  const batch = (random) => ({ ...regression.batch(random), y: new Float32Array(BATCH).fill(Number.NaN) });
  await assert.rejects(train({ ...regression, batch }), /diverged/);
});

test("Adam follows its formula, with clipping and weight decay", () => {
  const state = startAdam({ w: Float32Array.of(1) });
  adamStep(state, { w: Float32Array.of(10) }, 0.1, { clipNorm: 2, weightDecay: 0.5 });
  assertClose(state.weights.w[0], 0.95 - 0.1, 1e-6);
  adamStep(state, { w: Float32Array.of(-1) }, 0.1);
  const [mean, square] = [(0.9 * 0.2 - 0.1) / 0.19, (0.999 * 0.004 + 0.001) / (1 - 0.999 ** 2)];
  assertClose(state.weights.w[0], 0.85 - (0.1 * mean) / Math.sqrt(square), 1e-6);
});
