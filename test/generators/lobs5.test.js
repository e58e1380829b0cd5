import assert from "node:assert/strict";
import { test } from "node:test";
import { fit } from "../../dist/api/fit.js";
import { listEvents } from "../../dist/generators/events.js";
import { presets } from "../../dist/generators/lobs5/config.js";
import { batchOf, examplesOf } from "../../dist/generators/lobs5/examples.js";
import { DISTANCE, FIELDS, fieldsOf, PREDICTED, SIZE } from "../../dist/generators/lobs5/fields.js";
import { drawImage, SUMMARY } from "../../dist/generators/lobs5/image.js";
import { loss } from "../../dist/generators/lobs5/network.js";
import { logitsOf } from "../../dist/generators/lobs5/pen.js";
import { openPredictor } from "../../dist/generators/lobs5/predictor.js";
import { hippoFrequencies } from "../../dist/generators/lobs5/s5.js";
import { embeddingRows, HIDDEN, tokenOf } from "../../dist/generators/lobs5/vocabulary.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { compile } from "../../dist/nn/compile.js";
import * as op from "../../dist/nn/ops/index.js";
import { frozen } from "../../dist/nn/parameters.js";
import { constant } from "../../dist/nn/tensor.js";
import { sum } from "../../dist/stats/describe.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose } from "../support/harness.js";
import { sample } from "./support.js";
import { faultsOf, IN_TICKS, noisyWeights, REAL, testTokenModel } from "./token-support.js";

const TINY = { width: 16, state: 4, stateBlocks: 1, fusedLayers: 1, image: 8, context: 4, learningRate: 0.02 };
const { codec } = await testTokenModel("lobs5", { ...TINY, batch: 8, steps: 48 });

test("the chunked scan equals a loop over complex numbers", async () => {
  const random = new Random(1);
  const x = [0, 1].map(() => Array.from({ length: 600 }, () => random.normal()));
  const rate = [constant([-0.01]), constant([0.7])];
  const [re, im] = op.decayScan(
    rate,
    x.map((part) => constant(part, [1, 2, 300])),
  );
  const y = await (await compile({ re, im })).run({});
  const [a, b] = [Math.cos(0.7), Math.sin(0.7)].map((part) => part * Math.exp(-0.01));
  for (let t = 0, p, q; t < 600; t++) {
    [p, q] = t % 300 === 0 ? [x[0][t], x[1][t]] : [a * p - b * q + x[0][t], b * p + a * q + x[1][t]];
    assertClose(Math.hypot(y.re[t] - p, y.im[t] - q), 0, 1e-3, `step ${t}`);
  }
});

test("HiPPO's frequencies have the closed form at size 2, and the matrix's norm at size 8", () => {
  assertClose(hippoFrequencies(2)[0], Math.sqrt(3) / 2, 1e-12);
  // Σ over n ≠ k of (2n + 1)(2k + 1) / 4, where Σ(2n + 1) = 64 and Σ(2n + 1)² = 680.
  assertClose(2 * sum(hippoFrequencies(8).map((omega) => omega ** 2)), (64 ** 2 - 680) / 4, 1e-9);
});

test("a cancel has 22 fields, the last eight from its order's placement", () => {
  const placed = { type: 1, direction: 1, price: 98, mid: 100.5, size: 300, timeNs: 34_200e9 };
  const cancel = { ...placed, type: 2, mid: 96.5, size: 100, timeNs: 34_201_002_003_004, waitNs: 5_000_007 };
  assert.deepEqual(
    fieldsOf(cancel, { message: placed }, 100),
    [1, 1, 1, 2, 1, 0, 5, 0, 7, 34, 201, 2, 3, 4, 0, 2, 3, 0, 1, 2, 3, 4],
  );
  assert.deepEqual(fieldsOf(cancel, undefined, 100).slice(14), new Array(8).fill(-1));
});

test("each value that training had falls in its own token, and zero and not-available stand alone", () => {
  for (const tokens of codec.vocabulary) {
    for (const [token, { values }] of tokens.entries()) assert.ok(values.every((v) => tokenOf(tokens, v) === token));
  }
  assert.deepEqual(
    codec.vocabulary[21].slice(0, 2).map(({ values }) => values),
    [[-1], [0]],
  );
});

test("the volume image has a cell a tick, with asks negative, and drops what is outside", () => {
  const book = Float64Array.of(101, 100, 100, 300, 109, 100, 98, 100);
  const image = new Float32Array(SUMMARY + 6);
  drawImage(image, book, book, { ...codec, sizes: { typical: 100 } });
  assert.deepEqual(image.subarray(SUMMARY), Float32Array.of(Math.LN2, 0, Math.log(4), -Math.LN2, 0, 0));
});

for (const form of ["causal", "masked"]) {
  test(`sampling in the ${form} form gives real tokens the probabilities that training does`, async () => {
    const config = { ...presets.small, ...TINY, form, context: form === "causal" ? 13 : 3 };
    const weights = noisyWeights((parameter) => loss({ parameter, config, codec }, 1));
    const network = { parameter: frozen(weights), config, codec };
    const examples = examplesOf([listEvents(sliceRows(IN_TICKS, 0, 100))], codec);
    const batch = (masked, as = form) =>
      batchOf(examples, [{ start: 50, masked }], {
        config: { ...config, form: as },
        codec,
        weights: Array.from({ length: FIELDS }, (_, position) => (position === masked ? 1 : 0)),
      });
    const { images, priceMarks, sizeMarks } = batch(0, "causal");
    const part = (all, n) => all.subarray((n * all.length) / config.context, ((n + 1) * all.length) / config.context);

    const predictor = await openPredictor(network, 1);
    const sampled = new Array(FIELDS).fill(0);
    for (let i = 0, previous = HIDDEN; i < config.context * FIELDS; i++) {
      const [n, position, token] = [Math.floor(i / FIELDS), i % FIELDS, examples.tokens[50 * FIELDS + i]];
      const output = await predictor.predict([{ previous, image: part(images, n), wanted: true }]);
      const marks = { [DISTANCE]: part(priceMarks, n), [SIZE]: part(sizeMarks, n) }[position];
      const logits = logitsOf(output, position, codec.vocabulary[position].length, marks);
      if (form === "causal" || n === config.context - 1)
        sampled[position] += Math.log(sum(logits.map(Math.exp))) - logits[token];
      previous = embeddingRows(codec.vocabulary)[position] + token;
    }
    const training = await compile({ loss: loss(network, 1) });
    for (const position of PREDICTED) {
      assertClose(sampled[position], (await training.run(batch(position))).loss[0], 2e-3, `position ${position}`);
    }
  });
}

test("the masked form trains and generates valid rows", async () => {
  const set = { ...TINY, form: "masked", width: 8, context: 2, batch: 32, steps: 2 };
  const { parameters } = await fit("lobs5", REAL, { set, threads: 1 });
  const [rollout] = (await sample("lobs5", parameters, [sliceRows(IN_TICKS, 0, 50)], 15)).sequences;
  assert.equal(rollout.rows, 15);
  assert.deepEqual(faultsOf(rollout), []);
});

test("settings that do not fit together, and too little data, are refused", async () => {
  await assert.rejects(fit("lobs5", REAL, { set: { state: 6 } }), { name: "InputError", message: /multiple of 2/ });
  await assert.rejects(fit("lobs5", sliceRows(REAL, 0, 500)), { name: "InputError", message: /Too little data/ });
});
