import assert from "node:assert/strict";
import { test } from "node:test";
import { deepLob, trunk } from "../../dist/measures/lob-id/network/deeplob.js";
import { splitData } from "../../dist/measures/lob-id/network/examples.js";
import { createClassifier, features, trendTask } from "../../dist/measures/lob-id/network/fit.js";
import { startedForTrend } from "../../dist/measures/lob-id/network/trend-start.js";
import { compile } from "../../dist/nn/compile.js";
import { declareParameters } from "../../dist/nn/parameters.js";
import { train } from "../../dist/nn/train.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose } from "../support/harness.js";
import { sequenceOf } from "./books.js";

/** A random walk with random sizes, so that only the prices tell the trend. */
function walk(rows) {
  const random = new Random(1);
  let bid = 10_000;
  const row = () => {
    if (random.uniform() < 0.2) bid += 2 * random.integer(2) - 1;
    return [bid + 1, 1 + random.integer(200), bid, 1 + random.integer(200)];
  };
  return sequenceOf(Array.from({ length: rows }, row));
}

const { training, validation } = splitData([{ name: "walk", sequences: [walk(60_000)] }], "published");
const task = trendTask(training);

test("the trunk starts linear in the differences of its pairs of channels", async () => {
  const { parameter, initialWeights } = declareParameters();
  const program = await compile({ rows: trunk(startedForTrend(parameter, training), features).rows });
  const [a, b] = [1, 2].map((seed) => task.batch(new Random(seed)).features);
  const found = [];
  for (const x of [a, b, a.map((value, i) => value - 2 * b[i])]) {
    const { rows } = await program.run({ ...initialWeights(1), features: x });
    // The last 32 channels of a row come after a maximum.
    found.push(rows.map((value, i) => value - rows[i + 1]).filter((_, i) => i % 2 === 0 && i % 96 < 64));
  }
  await program.release();
  assert.ok(found[2].some((value) => Math.abs(value) > 1));
  for (const [i, value] of found[2].entries()) assertClose(value, found[0][i] - 2 * found[1][i], 0.01);
});

test("it learns a random walk's trend in a few steps, as a plain DeepLOB whose price channels read no size", async () => {
  const { weights } = await train({ ...task, steps: 120, learningRate: 0.001, adam: { clipNorm: 1 }, seed: 0 });
  const classifier = await createClassifier(1);
  const { loss } = await classifier.predict(weights, validation, 256);
  await classifier.release();
  assert.ok(loss < 1, `${loss}`);
  assert.deepEqual([...weights["block1.merge.weight"].subarray(16, 24)], new Array(8).fill(0));

  // Also where those weights are not 0, as in a checkpoint from another start.
  weights["block1.merge.weight"].fill(0.1, 16, 24);
  const { parameter } = declareParameters();
  const [plain, held] = [parameter, startedForTrend(parameter, training)].map((source) => deepLob(source, features));
  const program = await compile({ plain, held });
  const found = await program.run({ ...weights, ...task.batch(new Random(1)) });
  await program.release();
  assert.deepEqual(found.plain, found.held);
});
