import assert from "node:assert/strict";
import { test } from "node:test";
import { rowCount } from "../../dist/measures/held-out/pieces.js";
import { splitForTrend, trendTest } from "../../dist/measures/trend/trend-test.js";
import { labelsAt, sampleWindows, writeWindow } from "../../dist/measures/trend/windows.js";
import { macroF1 } from "../../dist/stats/f1.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose } from "../support/harness.js";

const books = (mids) => ({
  rows: mids.length,
  levels: 1,
  book: Float64Array.from(mids.flatMap((mid) => [mid + 1, 4, mid - 1, 4])),
});

/** The mid drifts towards the side with the smaller queue or, with `sign` −1, away from it. */
function queues(count, sign, seed) {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, i) => {
    let [mid, pressure] = [1000, i % 2 ? 1 : -1];
    const rows = Array.from({ length: 400 }, () => {
      mid += (sign * pressure) / 16 + random.integer(3) - 1;
      if (random.uniform() < 0.002) pressure = -pressure;
      return [mid + 5, 10 - 8 * pressure, mid - 5, 10 + 8 * pressure];
    });
    return { sequence: { rows: 400, levels: 1, book: Float64Array.from(rows.flat()) }, prompt: String(i) };
  });
}

test("a label compares the mean of the next mids with the present one", () => {
  const mids = Array.from({ length: 101 }, (_, row) => (row <= 10 ? 500 : row <= 30 ? 501 : 499));
  assert.deepEqual(labelsAt(books(mids), 0), [1, 2, 2, 1, 0]);
  assert.equal(labelsAt(books(mids.with(70, Number.NaN)), 0), undefined);
});

test("macro-F1 is the mean over the classes that occur", () => {
  assertClose(macroF1([0, 0, 1, 2, 2, 2], [0, 1, 1, 2, 2, 0]), (1 / 2 + 2 / 3 + 4 / 5) / 3, 1e-12);
  assertClose(macroF1([0, 2, 2], [2, 2, 2]), 0.4, 1e-12);
});

test("a window sees no later row and no price level, and is finite with empty levels", () => {
  const write = (mids) => {
    const [window, ...others] = sampleWindows([{ sequence: books(mids) }], 10, new Random(1));
    assert.equal(others.length, 0);
    const values = new Float32Array(400);
    writeWindow(window, { levels: 1, price: 1, size: 4 }, values);
    return values;
  };
  const mids = Array.from({ length: 200 }, (_, row) => 100 + (row % 7)).with(5, Number.NaN);
  assert.deepEqual(write(mids.map((mid, row) => (row < 100 ? mid + 5000 : 1))), write(mids));
  assert.ok(write(mids).every(Number.isFinite));
});

test("generated rollouts of held-out prompts stay out of training, in any order", () => {
  const split = splitForTrend(queues(40, 1, 1), queues(40, 1, 2).toReversed());
  const prompts = (role) => split[role].map(({ prompt }) => Number(prompt)).sort((a, b) => a - b);
  assert.deepEqual(prompts("generated"), [...new Array(26).keys()]);
  assert.deepEqual([...prompts("training"), ...prompts("validation"), ...prompts("test")], [...new Array(40).keys()]);
  assert.equal(prompts("test")[0], 32);
});

test("a long sequence is split in time order, and a copy adds none of its held-out rows", () => {
  const day = [{ sequence: books([...new Array(10000).keys()]) }];
  const split = splitForTrend(day, day);
  assert.deepEqual(Object.values(split).map(rowCount), [6500, 1500, 2000, 6500]);
  assert.equal(split.test[0].sequence.book[0], 8001);
  const continued = [{ ...day[0], prompt: "a" }];
  assert.deepEqual(splitForTrend(continued, continued).generated, []);
});

test("a real pattern is learned, and data with the opposite pattern hurts", async () => {
  const { seeds, horizons } = await trendTest(queues(150, 1, 1), queues(150, -1, 2), { seed: 1 });
  assert.equal(seeds, 5);
  assert.deepEqual(
    horizons.map(({ horizon }) => horizon),
    [10, 20, 30, 50, 100],
  );
  const { majority, real, mixed } = horizons[4];
  assert.ok(real.mean > majority + 0.15 && mixed.mean < real.mean - 0.05, JSON.stringify(horizons[4]));
  assert.ok(real.deviation > 0);
});

test("too little data gives the reason", async () => {
  assert.match((await trendTest([], queues(20, 1, 2), { seed: 1 })).why, /real training windows.*there are 0/);
  const short = [{ sequence: books(new Array(199).fill(5)) }];
  assert.match((await trendTest(queues(20, 1, 1), short, { seed: 1 })).why, /generated windows.*there are 0/);
});
