import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deepLob, meanOverTime, SCALING, trunk } from "../../dist/measures/lob-id/network/deeplob.js";
import { compile } from "../../dist/nn/compile.js";
import { gradients } from "../../dist/nn/gradients.js";
import { crossEntropy } from "../../dist/nn/layers.js";
import { declareParameters, frozen } from "../../dist/nn/parameters.js";
import { constant, input, sizeOf } from "../../dist/nn/tensor.js";
import { sum } from "../../dist/stats/describe.js";
import { assertClose } from "../support/harness.js";

/** Written by deeplob.py, which has the same `seeded`. */
const expected = JSON.parse(readFileSync(new URL("fixtures/pytorch.json", import.meta.url)));

function seeded(name, size, scale) {
  let state = sum([...name].map((letter, i) => (i + 1) * letter.charCodeAt(0)));
  return new Float32Array(size).map(() => {
    state = (state * 48271) % 2147483647;
    return ((2 * state) / 2147483647 - 1) * scale;
  });
}

const features = input("features", [2, 100, 40]);
const { parameter, tensors } = declareParameters();
deepLob(parameter, features);
const sizes = [...tensors].map(([name, { shape }]) => [name, sizeOf(shape)]);
const weights = Object.fromEntries(
  sizes.map(([name, size]) => [name, seeded(name, size, Math.min(0.4, 9 / Math.sqrt(size)))]),
);

const learned = Object.fromEntries([...tensors].filter(([name]) => name !== SCALING));

test("DeepLOB has the paper's 60,691 parameters", () => {
  assert.equal(sum(Object.values(learned).map(({ shape }) => sizeOf(shape))), 60_691);
});

for (const [how, source, sources] of [
  ["being learned", parameter, { features, ...learned }],
  ["frozen", frozen(weights), { features }],
]) {
  test(`with weights ${how}, outputs and gradients equal PyTorch's`, async () => {
    const logits = deepLob(source, features);
    const loss = crossEntropy(logits, constant([0, 0, 1, 1, 0, 0], [2, 3]));
    const embeddings = meanOverTime(trunk(source, features));
    const program = await compile({ logits, loss, embeddings, ...gradients(loss, Object.values(sources)) });
    const actual = await program.run({ ...weights, features: seeded("features", 8000, 2) });

    for (const output of ["embeddings", "logits", "loss"]) {
      for (const [i, value] of expected[output].entries()) assertClose(actual[output][i], value, 1e-5, output);
    }
    for (const [index, name] of Object.keys(sources).entries()) {
      const slope = actual[index];
      const dot = (other) => sum(slope.map((value, i) => value * other[i]));
      const digest = [Math.sqrt(dot(slope)), ...[0, 1, 2].map((i) => dot(seeded(`direction ${i}`, slope.length, 1)))];
      const reference = expected.gradients[name];
      for (const [i, value] of reference.entries()) assertClose(digest[i], value, 1e-4 * reference[0], name);
    }
  });
}
