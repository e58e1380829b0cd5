import assert from "node:assert/strict";
import { test } from "node:test";
import { toEstimate } from "../../dist/measures/draft.js";
import { takeEmbeddings } from "../../dist/measures/lob-id/embeddings.js";
import { compareFid, fid } from "../../dist/measures/lob-id/fid.js";
import { compareMind, mind } from "../../dist/measures/lob-id/mind.js";
import { splitGaps, squaredGap } from "../../dist/measures/lob-id/split-gaps.js";
import { mean } from "../../dist/stats/describe.js";
import { Random } from "../../dist/stats/random.js";
import { makePlan } from "../../dist/stats/resampling/plan.js";
import { selectItems } from "../../dist/stats/resampling/selection.js";
import { assertClose } from "../support/harness.js";

function gaussian(seed, count, width = 96, scaleOf = () => 1) {
  const random = new Random(seed);
  return { count, width, data: new Float32Array(count * width).map((_, at) => scaleOf(at % width) * random.normal()) };
}

const moved = (set, change) => ({ ...set, data: set.data.map(change) });

function inBlocks(count, size, draws = 99) {
  const blocks = Array(count / size).fill({ size });
  const blockOf = Array.from({ length: count }, (_, item) => Math.floor(item / size));
  return selectItems(makePlan(blocks, blocks, draws, 0, ""), blockOf, blockOf);
}

test("a set against itself gives 0, even with fewer samples than dimensions or no variance", () => {
  for (const set of [gaussian(1, 10), gaussian(1, 300), moved(gaussian(1, 5), () => 1)]) {
    assert.deepEqual([mind(set, set, 0), fid(set, set)], [0, 0]);
  }
  assert.ok(Number.isFinite(fid(gaussian(1, 10), gaussian(2, 10))));
});

test("a shift δ gives FID ‖δ‖² and MIND 3‖δ‖² on average over directions", () => {
  const set = gaussian(1, 200);
  const shifted = moved(set, (value) => value + 0.5);
  assertClose(fid(set, shifted), 24, 1e-4);
  assertClose(mean([0, 1, 2, 3, 4, 5].map((seed) => mind(set, shifted, seed))), 72, 8);
});

test("doubling a set gives FID ‖μ‖² + tr Σ", () => {
  const set = gaussian(1, 300, 8, (axis) => 1 + axis);
  const columns = Array.from({ length: 8 }, (_, axis) => set.data.filter((_, at) => at % 8 === axis));
  const expected = columns.reduce(
    (total, x) => total + mean(x) ** 2 + (mean(x.map((v) => (v - mean(x)) ** 2)) * 300) / 299,
    0,
  );
  assertClose(
    fid(
      set,
      moved(set, (value) => 2 * value),
    ),
    expected,
    1e-5 * expected,
  );
});

test("two standard normal samples of 1,024 are about 1.75 apart in MIND, and the floor says so", () => {
  const estimate = toEstimate(compareMind(gaussian(1, 1024), gaussian(2, 1024), inBlocks(1024, 8), 0));
  assertClose(estimate.value, 1.75, 0.2);
  assertClose(estimate.floor, 1.75, 0.3);
  assert.equal(estimate.low, 0);
});

test("the floor of MIND matches exact MIND between independent samples of nearly low rank", () => {
  const sample = (seed) =>
    moved(
      gaussian(seed, 400, 96, (axis) => 0.6 ** axis),
      (value) => Math.sinh(value),
    );
  const exact = mean(Array.from({ length: 20 }, (_, i) => mind(sample(2 * i), sample(2 * i + 1), 0)));
  const floor = mean([50, 51, 52, 53].map((seed) => compareMind(sample(seed), sample(60), inBlocks(400, 5), 0).floor));
  assertClose(floor / exact, 1, 0.3);
});

test("the gap between samples of unequal sizes is that of the samples repeated to one size", () => {
  const [a, b] = [Float64Array.of(0, 1, 5), Float64Array.of(2, 4)];
  const repeated = [0, 0, 1, 1, 5, 5].map((value, i) => (value - [2, 2, 2, 4, 4, 4][i]) ** 2);
  assertClose(squaredGap(a, b), mean(repeated), 1e-12);
  assertClose(splitGaps(Float64Array.of(4, 5, 0, 2, 1), 5)(Uint8Array.of(0, 1, 1, 0, 1)), mean(repeated), 1e-12);
});

test("FID gets a floor always, and an interval and a p-value on request", () => {
  const [real, generated] = [gaussian(1, 400, 8), moved(gaussian(2, 400, 8), (value) => value + 0.5)];
  const quick = toEstimate(compareFid(real, generated, inBlocks(400, 10), false));
  const full = toEstimate(compareFid(real, generated, inBlocks(400, 10), true));
  assert.deepEqual([quick.low, quick.pValue, full.pValue], [null, null, 0.01]);
  assertClose(quick.value, fid(real, generated), 1e-9);
  assertClose(
    quick.halves,
    fid(
      ...[0, 200].map((from) =>
        takeEmbeddings(
          real,
          Array.from({ length: 200 }, (_, i) => from + i),
        ),
      ),
    ),
    1e-9,
  );
  assert.ok(full.floor < full.low && full.low < 2 && 2 < full.high);
});
