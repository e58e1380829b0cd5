import assert from "node:assert/strict";
import { test } from "node:test";
import { cutIntoBlocks } from "../../dist/evaluate/profile/blocks.js";
import { binEnds, countedQuantiles } from "../../dist/stats/bins.js";
import { deviation, interquartileMean, mean, quantile } from "../../dist/stats/describe.js";
import { Dictionary } from "../../dist/stats/dictionary.js";
import { distances } from "../../dist/stats/distances.js";
import { Random } from "../../dist/stats/random.js";
import { lowerBound, upperBound } from "../../dist/stats/resampling/resampled.js";
import { sumByUnit, weightedSums } from "../../dist/stats/resampling/unit-sums.js";
import { makeWeights } from "../../dist/stats/resampling/weights.js";
import { denseRows } from "../../dist/stats/table.js";
import { assertClose } from "../support/harness.js";

const countsOf = (sample, values) => values.map((value) => sample.filter((x) => x === value).length);

/** The definitions, written out on raw samples of equal size. */
function naive(a, b) {
  const pooled = [...a, ...b];
  const [low, high] = [Math.min(...pooled), Math.max(...pooled)];
  const k = Math.ceil(
    (high - low) / (2 * (quantile(pooled, 0.75) - quantile(pooled, 0.25)) * pooled.length ** (-1 / 3)),
  );
  const edges = [...Array.from({ length: k }, (_, j) => low + j * ((high - low) / k)), high];
  const share = (sample, test) => sample.filter(test).length / sample.length;
  const inBin = (bin) => (x) => edges.filter((edge) => edge <= x).length === bin + 1;
  const [x, y] = [a, b].map((sample) => sample.toSorted((p, q) => p - q));
  return [
    edges.reduce((total, _, bin) => total + Math.abs(share(a, inBin(bin)) - share(b, inBin(bin))) / 2, 0),
    mean(x.map((value, i) => Math.abs(value - y[i]))) / deviation(a),
    Math.max(...pooled.map((at) => Math.abs(share(a, (v) => v <= at) - share(b, (v) => v <= at)))),
  ];
}

test("L1, Wasserstein and KS equal their definitions on random samples with ties", () => {
  const random = new Random(1);
  for (let trial = 0; trial < 100; trial++) {
    const [size, grain] = [10 + random.integer(60), [1, 10, 1e6][trial % 3]];
    const [a, b] = [0, 1].map((shift) =>
      Array.from({ length: size }, () => Math.round(grain * (shift + 3 * random.normal())) / grain + 0),
    );
    const values = Float64Array.from(new Set([...a, ...b])).sort();
    const pooled = { values, counts: countsOf([...a, ...b], values) };
    const shares = [0, 0.3, 0.31, 1];
    assert.deepEqual(
      countedQuantiles({ values, counts: countsOf(a, values) }, shares),
      shares.map((share) => quantile(a, share)),
    );
    const axis = { points: values, endsBin: binEnds(pooled, { widthFactor: 1 }) };
    const actual = distances(axis, countsOf(a, values), countsOf(b, values), "real");
    for (const [index, expected] of naive(a, b).entries()) assertClose(actual[index], expected, 1e-12);
  }
});

test("the bin width option halves and doubles the number of bins, and an outlier costs nothing", () => {
  const values = new Float64Array(8000).map((_, i) => i);
  const bins = (widthFactor) =>
    binEnds({ values, counts: values.map(() => 1) }, { widthFactor }).reduce((a, b) => a + b) - 1;
  for (const factor of [0.5, 1, 2]) assertClose(bins(factor), 20 / factor, 1);
  values[7999] = 1e300;
  assertClose(bins(1), 20, 1);
});

test("a constant real sample falls back on the pooled deviation, and an empty one has no distance", () => {
  const axis = { points: Float64Array.of(0.1, 2.1), endsBin: Uint8Array.of(1, 1) };
  assertClose(distances(axis, [3, 0], [0, 3], "real")[1], 2 / deviation([0, 0, 0, 2, 2, 2]), 1e-12);
  assert.deepEqual(distances(axis, [3, 0], [0, 0], "real"), [Number.NaN, Number.NaN, Number.NaN]);
});

test("the IQM takes in both quartiles", () => {
  assert.deepEqual([[1, 2, 4, 9, 100], [3], [1, 5]].map(interquartileMean), [5, 3, 3]);
});

test("a dictionary numbers values as a Map would", () => {
  const [random, dictionary, map] = [new Random(1), new Dictionary(), new Map()];
  for (let i = 0; i < 50_000; i++) {
    const value = (random.integer(9000) - 4500) * [1, 0.1, -0, 2 ** 40][i % 4];
    if (!map.has(value)) map.set(value, map.size);
    assert.equal(dictionary.idOf(value), map.get(value));
  }
});

test("few sequences are cut into the longest equal blocks that give 20", () => {
  const blocks = (...lengths) => cutIntoBlocks(lengths).map((starts) => starts.length);
  assert.deepEqual(cutIntoBlocks([2000])[0].slice(0, 3), [0, 100, 200]);
  assert.deepEqual([blocks(147_916), blocks(3000, 1000), blocks(9500, 30), blocks(7)], [[20], [15, 5], [19, 1], [7]]);
});

test("weighted sums equal a plain loop, for counts that pack from four draws into a double down to one", () => {
  const random = new Random(2);
  for (const most of [50, 2 ** 9, 2 ** 12, 2 ** 13, 2 ** 21, 2 ** 31]) {
    const counts = new Uint32Array(6 * 5).map(() => random.integer(most));
    const draws = Array.from({ length: 45 }, () => new Float64Array(6).map(() => random.integer(5)));
    const sums = sumByUnit(denseRows(counts, 5), Int32Array.of(0, 1, 2, 3, 4, 5), 5);
    const sumOf = weightedSums(
      sums,
      makeWeights(6, 45, (draw) => draws[draw]),
    );
    for (const [draw, weights] of draws.entries()) {
      const expected = new Float64Array(5).map((_, cell) =>
        weights.reduce((sum, w, unit) => sum + w * counts[5 * unit + cell], 0),
      );
      assert.deepEqual(sumOf(draw), expected);
    }
  }
});

test("bounds are the order statistics of the known draws", () => {
  const random = new Random(3);
  for (const count of [1, 2, 99, 199, 999]) {
    const draws = new Float64Array(count).map(() => random.integer(count) - 20);
    const sorted = draws.toSorted();
    const withGaps = Float64Array.of(Number.NaN, ...draws, Number.NaN);
    for (const level of [0.9, 0.99, 0.995]) {
      const rank = Math.min(count, Math.ceil(level * (count + 1)));
      assert.deepEqual(
        [lowerBound(withGaps, level), upperBound(withGaps, level)],
        [sorted.at(-rank), sorted[rank - 1]],
      );
    }
  }
  assert.ok(Number.isNaN(upperBound(Float64Array.of(Number.NaN))));
});
