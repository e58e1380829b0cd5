import assert from "node:assert/strict";
import { test } from "node:test";
import { realismTask } from "../../dist/api/training/realism-task.js";
import { fitScaling } from "../../dist/api/training/scaling.js";
import { inTwoStreams } from "../../dist/api/training/two-streams.js";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { toTicks } from "../../dist/market/ticks.js";
import { mind } from "../../dist/measures/lob-id/mind.js";
import { centreOf, sumMoments, toGaussian } from "../../dist/measures/lob-id/moments.js";
import { trunk } from "../../dist/measures/lob-id/network/deeplob.js";
import { splitData } from "../../dist/measures/lob-id/network/examples.js";
import { features } from "../../dist/measures/lob-id/network/fit.js";
import { loadNetwork } from "../../dist/measures/lob-id/network/network-file.js";
import { SUMMARIES, summarise } from "../../dist/measures/lob-id/network/summaries.js";
import { compile } from "../../dist/nn/compile.js";
import { declareParameters } from "../../dist/nn/parameters.js";
import { train } from "../../dist/nn/train.js";
import { Random } from "../../dist/stats/random.js";
import { cutBlocks } from "../../dist/studies/days.js";
import { DISTORTIONS } from "../../dist/studies/distortions.js";
import { withEmbedder } from "../../dist/studies/embed.js";
import { sequenceOf, trendingBooks } from "./books.js";

const simulated = (sequences, rows) =>
  simulateMarket({ variant: "real", sequences, rows, seed: 3 }).map((sequence) => toTicks(sequence, 100));

test("a shard holds windows of one instrument at one depth, and then their distorted copies", () => {
  const instruments = [1, 10].map((levels) => ({ name: `${levels}`, sequences: [trendingBooks(3000, { levels })] }));
  const { batch } = realismTask(splitData(instruments, "robust").training);
  const lessons = new Set();
  for (let shard = 0; shard < 60; shard++) {
    const { features, lesson } = batch(new Random(0, shard));
    const emptyLevels = (slot) =>
      features.subarray(4000 * slot, 4000 * slot + 40).filter((x) => x === Math.fround(-0.7));
    assert.equal(new Set([0, 1, 2, 3, 4, 5, 6, 7].map((slot) => emptyLevels(slot).length)).size, 1);
    if (features.subarray(16_000).some((value, i) => value !== features[i])) lessons.add(lesson.indexOf(1));
  }
  assert.equal(lessons.size, 4);
});

test("summaries tell what happened at each row", () => {
  const rows = [
    [102, 10, 100, 10, 104, 10, 98, 10],
    [102, 15, 100, 10, 104, 10, 98, 10], // the best ask grows
    [102, 15, 100, 10, 104, 10, 98, 4], // a deeper bid shrinks
    [101, 7, 100, 10, 102, 15, 98, 4], // a new best ask
  ];
  const window = sequenceOf([...rows, ...new Array(96).fill(rows[3])]);
  const summaries = summarise(window, new Float32Array(4000).fill(1));
  const events = (row) =>
    [...summaries.subarray(row * SUMMARIES + 7, (row + 1) * SUMMARIES)].map((x) => Math.sign(x) + 0);
  assert.deepEqual([0, 1, 2, 3, 4].map(events), [
    [0, 0, 0, 0, 0],
    [0, 0, 1, 0, 0],
    [0, 0, 0, -1, 0],
    [-1, -1, 0, 0, 1],
    [0, 0, 0, 0, 0],
  ]);
});

test("training keeps its constraints in the weights, so that the plain trunk is the one that was trained", async () => {
  const task = realismTask(splitData([{ name: "trending", sequences: [trendingBooks(3000)] }], "robust").training);
  const { weights } = await train({ ...task, steps: 5, learningRate: 0.01, adam: { clipNorm: 1 }, seed: 0 });
  const { parameter } = declareParameters();
  const [plain, held] = [parameter, inTwoStreams(parameter)].map((source) => trunk(source, features).rows);
  const program = await compile({ plain, held });
  const found = await program.run({ ...weights, ...task.batch(new Random(1)) });
  await program.release();
  assert.deepEqual(found.plain, found.held);
});

test("the scaling spreads the variance of real windows over many directions", async () => {
  const sequences = simulated(1, 20_000);
  const { training } = splitData([{ name: "simulated", sequences }], "robust");
  const { parameter, initialWeights } = declareParameters();
  realismTask(training).loss(parameter);
  const weights = initialWeights(1);
  const directions = async (own) => {
    const network = { protocol: "robust", weights: own };
    const embeddings = await withEmbedder(network, sequences, 1, (embed) => embed(sequences));
    const { covariance } = toGaussian(sumMoments(embeddings, centreOf(embeddings)), embeddings.width);
    return covariance.trace() ** 2 / covariance.dot(covariance);
  };
  const scaled = { ...weights, "scaling.weight": await fitScaling(weights, training) };
  const [before, after] = [await directions(weights), await directions(scaled)];
  assert.ok(before < 5 && after > 15, `${before} and ${after}`);
});

test("on a market that it never saw, the shipped network sees faults of order and faults of level", async () => {
  const blocks = cutBlocks(simulated(40, 500), 500);
  const [even, odd] = [0, 1].map((parity) => blocks.filter((_, i) => i % 2 === parity));
  const distorted = (name) =>
    DISTORTIONS.find((other) => other.name === name).apply(odd, 1, { priceDeviation: 5, random: new Random(0) });
  const changed = (change) => odd.map((block) => ({ ...block, book: block.book.map(change) }));
  const faults = {
    ...Object.fromEntries(["row-shuffle", "deep-book", "random-walk"].map((name) => [name, distorted(name)])),
    "wider spread": changed((value, i) => (i % 4 === 0 ? value + 3 : value)),
    "larger sizes": changed((value, i) => (i % 2 === 1 ? 2 * value : value)),
  };
  await withEmbedder(await loadNetwork({ protocol: "robust" }), even, 1, async (embed) => {
    const real = await embed(even);
    const floor = mind(real, await embed(odd), 0);
    for (const [name, books] of Object.entries(faults)) {
      const ratio = mind(real, await embed(books), 0) / floor;
      assert.ok(ratio > 3, `${name}: ${ratio}`);
    }
  });
});
