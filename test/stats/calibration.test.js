// bench/calibration.js measures the same rates through the whole pipeline, networks included.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compare } from "../../dist/index.js";
import { toEstimate } from "../../dist/measures/draft.js";
import { compareMind } from "../../dist/measures/lob-id/mind.js";
import { Random } from "../../dist/stats/random.js";
import { makePlan } from "../../dist/stats/resampling/plan.js";
import { selectItems } from "../../dist/stats/resampling/selection.js";
import { weightOf } from "../../dist/stats/resampling/weights.js";
import { autoregression, books } from "../support/books.js";
import { googSequences, rate, splitAtRandom, twoSpreads } from "../support/calibration.js";
import { needsShared } from "../support/harness.js";

const TRIALS = 200;
const spreadOf = async (real, generated, seed) =>
  (await compare(real, generated, { only: ["scores"], scores: ["spread"], threads: 1, seed })).models[0].scores.spread;
const assertRate = (share, low, high) => assert.ok(share >= low && share <= high, `the rate is ${share}`);

test("random splits of the GOOG day give p ≤ 0.05 about 5% of the time", needsShared, async () => {
  const sequences = await googSequences({ depth: 1, messages: false });
  const alarm = async (trial) => (await spreadOf(...splitAtRandom(sequences, trial), trial)).l1.pValue <= 0.05;
  assertRate(await rate(TRIALS, alarm), 0.02, 0.09);
});

test("two long, strongly autocorrelated files of one process give few false alarms, whatever their lengths", async () => {
  const file = (trial, side, rows) => {
    const next = autoregression(new Random(trial, side), 0.99);
    return books(rows, () => ({ spread: Math.max(1, Math.round(5 + next())) }), 1);
  };
  const alarm = async (trial) =>
    (await spreadOf(file(trial, "real", 20_000), file(trial, "generated", trial % 2 ? 20_000 : 10_000), trial)).l1
      .pValue <= 0.05;
  assertRate(await rate(TRIALS, alarm), 0.01, 0.1);
});

test("the intervals of L1, Wasserstein and KS cover a known distance", async () => {
  const covered = async (trial) => {
    const { real, generated, truth } = twoSpreads(trial, { sequences: 20, rows: 200 });
    const spread = await spreadOf(real, generated, trial);
    return Object.entries(truth).every(([name, value]) => spread[name].low <= value && value <= spread[name].high);
  };
  assertRate(await rate(TRIALS, covered), 0.97, 1);
});

test("MIND's p-value and interval hold for embeddings that are correlated within their blocks", async () => {
  const blocks = Array(20).fill({ size: 8 });
  const blockOf = Array.from({ length: 160 }, (_, window) => window >> 3);
  // In one dimension every direction is ±1, so a shift δ gives MIND = 3δ² exactly.
  const estimate = (trial, shift) => {
    const random = new Random(trial);
    const side = (centre) => ({
      count: 160,
      width: 1,
      data: Float32Array.from(
        blocks.flatMap(() => Array.from({ length: 8 }, autoregression(random, 0.8))),
        (x) => x + centre,
      ),
    });
    const selection = selectItems(makePlan(blocks, blocks, 99, trial, ""), blockOf, blockOf);
    return toEstimate(compareMind(side(0), side(shift), selection, trial));
  };
  assertRate(await rate(100, (trial) => estimate(trial, 0).pValue <= 0.05), 0.01, 0.1);
  const covers = ({ low, high }) => low <= 12 && 12 <= high && low > 0;
  assertRate(await rate(100, (trial) => covers(estimate(trial, 2))), 0.97, 1);
});

test("labels are permuted within a prompt only, and a prompt is drawn with its rollouts", () => {
  const real = Array.from({ length: 300 }, (_, i) => ({ size: 10, pair: String(i) }));
  const generated = real.flatMap((block) => [block, block]);
  const plan = makePlan(real, generated, 99, 0, "");
  for (let draw = 0; draw < 8; draw++) {
    for (let prompt = 0; prompt < 300; prompt++) {
      const weights = ({ real, generated }) => [
        weightOf(real, draw, plan.real.ofBlock[prompt]),
        ...[0, 1].map((rollout) => weightOf(generated, draw, plan.generated.ofBlock[2 * prompt + rollout])),
      ];
      assert.deepEqual(weights(plan.permutations).sort(), [0, 0, 1]);
      assert.equal(new Set(weights(plan.bootstraps)).size, 1);
    }
  }
});
