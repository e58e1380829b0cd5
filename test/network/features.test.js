import assert from "node:assert/strict";
import { test } from "node:test";
import { splitData } from "../../dist/measures/lob-id/network/examples.js";
import { featureWriter } from "../../dist/measures/lob-id/network/features.js";
import { labelOf, midTrends } from "../../dist/measures/lob-id/network/labels.js";
import { fitNormalisation } from "../../dist/measures/lob-id/network/normalisation.js";
import { assertClose } from "../support/harness.js";
import { sequenceOf, trendingBooks } from "./books.js";

const EMPTY = [Number.NaN, 0];
const PLAIN = { priceMean: 0, priceDeviation: 1, sizeMean: 0, sizeDeviation: 1, halfSpan: 8, medianSize: 50 };

function featuresOf(protocol, sequence, { normalisation = PLAIN, levels = 10 } = {}) {
  const features = new Float32Array(sequence.rows * 40);
  featureWriter(protocol, normalisation, levels)(sequence, 0, sequence.rows, features, 0);
  return [...features];
}

/** With no scaling, `published` shows the filled book itself. */
const filled = (row, options) => featuresOf("published", sequenceOf([row]), options);

test("empty levels, and levels beyond the depth, lie a tick further out with size 0", () => {
  const row = [101, 5, 99, 6, ...EMPTY, 95, 7, 110, 8, 90, 9];
  assert.deepEqual(filled(row).slice(0, 16), [101, 5, 99, 6, 102, 0, 95, 7, 110, 8, 90, 9, 111, 0, 89, 0]);
  assert.deepEqual(filled(row, { levels: 1 }).slice(-4), [110, 0, 90, 0]);
});

test("an empty side starts a tick from the other, and an empty book lies around the mean price", () => {
  assert.deepEqual(filled([...EMPTY, 99, 6]).slice(0, 8), [100, 0, 99, 6, 101, 0, 98, 0]);
  assert.deepEqual(filled([101, 5, ...EMPTY]).slice(0, 8), [101, 5, 100, 0, 102, 0, 99, 0]);
  const normalisation = { ...PLAIN, priceMean: 500 };
  assert.deepEqual(filled([...EMPTY, ...EMPTY], { normalisation }).slice(0, 4), [0.5, 0, -0.5, 0]);
});

test("robust features follow their formulas, on and off the tick grid", () => {
  const rows = [
    [101, 5, 100, 6],
    [104, 20_000, 101.3, 0.25],
    [9000, 50, 101, -3],
  ];
  const features = featuresOf("robust", sequenceOf(rows));
  for (const [i, mid] of [100.5, 100.5, 102.65].entries()) {
    for (const [column, value] of rows[i].entries()) {
      const size = Math.sign(value) * Math.log1p(Math.abs(value) / 50) - 0.7;
      assertClose(features[40 * i + column], column % 2 ? size : Math.asinh((2 * (value - mid)) / 8), 1e-6);
    }
  }
});

test("a deep book gives the features of its filled rows, whether or not a level is missing", () => {
  const books = trendingBooks(4);
  const filledIn = { ...books, book: books.book.slice() };
  const lastAsk = (row) => 40 * row + 36;
  for (const [row, price] of [
    [1, Number.NaN],
    [2, Number.POSITIVE_INFINITY],
  ]) {
    books.book.set([price, 7], lastAsk(row));
    filledIn.book.set([books.book[lastAsk(row) - 4] + 1, 0], lastAsk(row));
  }
  [books.book[lastAsk(3) + 1], filledIn.book[lastAsk(3) + 1]] = [Number.NaN, 0];
  assert.deepEqual(featuresOf("robust", books), featuresOf("robust", filledIn));
});

test("the normalisation pools prices and sizes, and passes over empty levels and rows", () => {
  const sample = sequenceOf([
    [102, 10, 100, 20, 104, 60, ...EMPTY],
    [...EMPTY, ...EMPTY, ...EMPTY, ...EMPTY],
  ]);
  const expected = { priceMean: 102, priceDeviation: 2, sizeMean: 30, sizeDeviation: Math.sqrt(700) };
  assert.deepEqual(fitNormalisation([sample], 2), { ...expected, halfSpan: (112 - 91) / 2, medianSize: 20 });
  assert.equal(fitNormalisation([sample], 1).halfSpan, (111 - 91) / 2);
});

test("a constant or empty sample still gives a usable normalisation", () => {
  for (const sample of [[], [sequenceOf([[5, 1, 5, 1]])], [sequenceOf([[...EMPTY, ...EMPTY]])]]) {
    const { priceMean, ...scales } = fitNormalisation(sample, 1);
    assert.ok(Number.isFinite(priceMean) && Object.values(scales).every((scale) => scale > 0));
  }
});

test("the trend compares the next 100 mids with the window's, and is unknown near an empty book", () => {
  const rows = Array.from({ length: 202 }, (_, row) => [1001 + row, 1, 999 + row, 1]);
  const trends = midTrends(sequenceOf(rows.with(201, [...EMPTY, ...EMPTY])));
  assert.deepEqual([...trends], [100 / 1049.5, 100 / 1050.5, Number.NaN]);
  assert.deepEqual([labelOf(-2, 1), labelOf(1, 1), labelOf(0, 0), labelOf(2, 1)], [0, 1, 1, 2]);
});

test("no window or label crosses between parts, and each instrument has its own threshold", () => {
  const instruments = [10_000, 900_000].map((price) => ({ name: "", sequences: [trendingBooks(6000, { price })] }));
  const { training, validation, test } = splitData(instruments, "robust");
  const counts = [training, validation, test].map(({ labels }) => labels.length / 2);
  assert.deepEqual(counts, [4200 - 199, 600 - 199, 1200 - 199]);
  for (const half of [training.labels.subarray(0, 4001), training.labels.subarray(4001)]) {
    assertClose(half.filter((label) => label === 1).length / 4001, 1 / 3, 0.01, "the stationary share");
  }
});

test("nothing after the training part changes a training example", () => {
  const [plain, changed] = [trendingBooks(4000), trendingBooks(4000)];
  changed.book.set(trendingBooks(1200, { seed: 2, price: 777 }).book, 2800 * 40);
  const [a, b] = [plain, changed].map((sequence) => {
    const { training } = splitData([{ name: "", sequences: [sequence] }], "published");
    const last = new Float32Array(4000);
    training.write(training.labels.length - 1, last, 0);
    return [training.labels, last];
  });
  assert.deepEqual(a, b);
});
