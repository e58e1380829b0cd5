import assert from "node:assert/strict";
import { test } from "node:test";
import { startAdam } from "../../dist/nn/adam.js";
import { gradients } from "../../dist/nn/gradients.js";
import { hostLearner, residentLearner } from "../../dist/nn/learner.js";
import * as op from "../../dist/nn/ops/index.js";
import { input } from "../../dist/nn/tensor.js";
import { assertClose } from "../support/harness.js";
import { assertSameValues, randomValues } from "./values.js";

const [x, weight, bias, fixed] = [input("x", [4, 3]), input("weight", [3, 2]), input("bias", [2]), input("fixed", [2])];
const loss = op.mean(op.square(op.add(op.linear(x, weight, bias), fixed)));
const [weightSlope, biasSlope] = gradients(loss, [weight, bias]);

for (const adam of [undefined, { beta2: 0.9, clipNorm: 0.1, weightDecay: 0.3 }, { clipNorm: 100 }]) {
  test(`Adam as a graph equals Adam on the host, with ${JSON.stringify(adam)}`, async () => {
    const objective = {
      loss,
      parameters: { weight, bias, fixed },
      slopes: { weight: weightSlope, bias: biasSlope },
      adam,
    };
    const [expected, actual] = [0, 1].map(() => startAdam(randomValues([weight, bias, fixed])));
    const learners = [await hostLearner(objective, expected, 1), await residentLearner(objective, actual, 3)];
    for (let step = 0; step < 5; step++) {
      const shards = [0, 1, 2].map(async (shard) => ({
        x: new Float32Array(12).map((_, i) => Math.sin(i * step + shard)),
      }));
      assertClose(await learners[1].step(shards, 0.05), await learners[0].step(shards, 0.05), 1e-6);
    }
    assert.notDeepEqual(actual.weights.weight, expected.weights.weight);
    await learners[1].fetch("all");
    assert.equal(actual.step, 5);
    for (const part of ["weights", "meanGradient", "meanSquare"])
      assertSameValues(actual[part], expected[part], 1e-5, part);
    for (const learner of learners) await learner.release();
  });
}
