import assert from "node:assert/strict";
import { test } from "node:test";
import { createEmbedder } from "../../dist/measures/lob-id/network/embedder.js";
import { fitNormalisation } from "../../dist/measures/lob-id/network/normalisation.js";
import { concatenate } from "../../dist/stats/arrays.js";
import { Random } from "../../dist/stats/random.js";
import { trendingBooks, untrainedNetwork } from "./books.js";

const sequence = trendingBooks(1500);
const normalisation = fitNormalisation([sequence], 10);
const every = (stride, count) => Array.from({ length: count }, (_, i) => i * stride);

async function embed(requests, { protocol = "robust", levels = 10, threads = 1 } = {}) {
  const embedder = await createEmbedder(untrainedNetwork(protocol), normalisation, levels, threads);
  const embeddings = await embedder.embed(requests);
  await embedder.release();
  return embeddings;
}

const random = new Random(1);
const OVERLAPS = {
  "stride 1": every(1, 70),
  "stride 10": every(10, 41),
  "stride 25, to the last row": every(25, 32).map((start) => start + 625),
  "uneven and repeated starts": Int32Array.from({ length: 60 }, () => random.integer(200)).sort(),
};
for (const [name, starts] of Object.entries(OVERLAPS)) {
  test(`${name}: windows that share the trunk equal those run one by one`, async () => {
    const alone = await embed([...starts].map((start) => ({ sequence, starts: [start] })));
    const together = await embed([{ sequence, starts }]);
    assert.equal(together.length, 96 * starts.length);
    assert.ok(together.every((value, i) => Math.abs(value - alone[i]) <= 1e-5 * (1 + Math.abs(value))));
  });
}

test("neither the rest of the batch, nor earlier calls, nor threads change a bit", async () => {
  const other = trendingBooks(500, { seed: 2 });
  const requests = [
    { sequence: other, starts: every(100, 5) },
    { sequence, starts: every(3, 45) },
    { sequence, starts: [] },
    { sequence, starts: every(100, 11) },
  ];
  const apart = [];
  for (const request of requests) apart.push(await embed([request]));
  assert.deepEqual(await embed(requests, { threads: 2 }), concatenate(apart));

  const embedder = await createEmbedder(untrainedNetwork("robust"), normalisation, 10, 1);
  assert.deepEqual(await Promise.all(requests.map((request) => embedder.embed([request]))), apart);
  await embedder.release();
});

test("raising all prices by whole ticks changes no bit under robust, and does under published", async () => {
  const gappy = { ...sequence, book: sequence.book.slice() };
  for (let at = 0; at < 40; at += 2) gappy.book.set([Number.NaN, 0], 40 * 50 + at);
  gappy.book.set([Number.NaN, 0], 40 * 150);
  const raised = { ...gappy, book: gappy.book.map((value, i) => (i % 2 ? value : value + 123_457)) };
  const of = (books, protocol) => embed([{ sequence: books, starts: [0, 100] }], { protocol });
  assert.deepEqual(await of(raised, "robust"), await of(gappy, "robust"));
  assert.notDeepEqual(await of(raised, "published"), await of(gappy, "published"));
});

test("levels beyond the depth are not read", async () => {
  const shallow = { rows: 1500, levels: 3, book: sequence.book.filter((_, i) => i % 40 < 12) };
  const starts = [0, 700];
  assert.deepEqual(await embed([{ sequence, starts }], { levels: 3 }), await embed([{ sequence: shallow, starts }]));
});

for (const protocol of ["robust", "published"]) {
  test(`${protocol}: absurd values give finite embeddings`, async () => {
    const absurd = [1e10, -1e10, -5, 1e308, -1e308, Number.POSITIVE_INFINITY, Number.NaN, 0];
    const book = sequence.book.map((value) => (random.uniform() < 0.2 ? absurd[random.integer(8)] : value));
    const embeddings = await embed([{ sequence: { ...sequence, book }, starts: every(100, 15) }], { protocol });
    assert.ok(embeddings.every(Number.isFinite));
  });
}

test("a window outside the sequence, or out of order, is refused", async () => {
  for (const starts of [[1401], [-1], [5, 4], [0.5]]) await assert.rejects(embed([{ sequence, starts }]), RangeError);
});
