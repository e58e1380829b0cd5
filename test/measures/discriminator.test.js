import assert from "node:assert/strict";
import { test } from "node:test";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { toTicks } from "../../dist/market/ticks.js";
import { bookChanges } from "../../dist/measures/discriminator/changes.js";
import { discriminate } from "../../dist/measures/discriminator/discriminate.js";
import { splitForDiscriminator } from "../../dist/measures/discriminator/split.js";
import { rowCount, toPieces } from "../../dist/measures/held-out/pieces.js";
import { rocAuc } from "../../dist/stats/auc.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose } from "../support/harness.js";

const OPTIONS = { seed: 1, resamples: 199 };
const market = (variant, sequences, rows, seed) =>
  simulateMarket({ variant, sequences, rows, seed }).map((sequence) => ({ sequence: toTicks(sequence, 100) }));
const prompted = (rollouts, name = String) => rollouts.map((rollout, i) => ({ ...rollout, prompt: name(i) }));

/** A one-level book whose ask size grows by `mark` at each row, so that its changes say where they came from. */
function marked(mark, rows = 300) {
  const book = Float64Array.from(Array.from({ length: rows }, (_, row) => [2, 1 + mark * row, 1, 1]).flat());
  return { sequence: { rows, levels: 1, book } };
}

test("a change is the mid's move, the signed level and the size that came or left at one price", () => {
  const rows = [
    [101, 5, 99, 7, 103, 8, 98, 9],
    [101, 5, 99, 7, 103, 8, 98, 4], // a cancellation at the second bid
    [101, 5, 99, 7, 103, 8, 98, 4], // nothing
    [103, 8, 99, 7, 104, 50, 98, 4], // the best ask goes, and a deeper one comes into view
    [103, 8, 100, 2, 104, 50, 99, 7], // a new best bid
    [103, 8, 100, 2, Number.NaN, 0, 99, 7],
    [Number.NaN, 0, 100, 2, Number.NaN, 0, 99, 7],
    [102, 3, 100, 2, Number.NaN, 0, 99, 7],
  ];
  const sequence = { rows: rows.length, levels: 2, book: Float64Array.from(rows.flat()) };
  const expected = [
    [0, -2, -5],
    [1, 1, -5],
    [0.5, -1, 2],
    [0, 2, -50],
    [0, 1, -8],
    [0, 1, 3],
  ];
  assert.deepEqual([...bookChanges(sequence, 2)], expected.flat());
  assert.deepEqual([...bookChanges(sequence, 1)], expected.filter(([, level]) => Math.abs(level) === 1).flat());
});

test("all rollouts of a prompt fall in one block, and prompts that were not continued are left out", () => {
  const real = prompted(Array.from({ length: 90 }, (_, i) => marked(i + 1)));
  const generated = real
    .slice(0, 60)
    .toReversed()
    .flatMap((rollout) => [rollout, rollout]);
  const { train, validation, test: heldOut } = splitForDiscriminator(real, generated, 1);
  const marks = (pieces) => [...new Set(pieces.map((changes) => changes[2]))].sort();
  const blocks = [...train, ...validation, ...heldOut];
  for (const block of blocks) assert.deepEqual(marks(block.generated), marks(block.real));
  assert.equal(blocks.flatMap((block) => block.real).length, 60);
  assert.equal(heldOut.length, blocks.length / 3);
});

test("a long sequence and its copy are cut alike", () => {
  const day = market("real", 1, 30000, 1);
  const { test: heldOut } = splitForDiscriminator(day, day, 1);
  assert.equal(heldOut.length, 20);
  for (const block of heldOut) assert.deepEqual(block.generated, block.real);
});

test("rows that overlapping sequences share are used once, but a generator's repeats stay", () => {
  const [{ sequence }] = market("real", 1, 3000, 1);
  const real = Array.from({ length: 26 }, (_, i) => ({ sequence: sliceRows(sequence, 100 * i, 100 * i + 500) }));
  const pieces = toPieces({ real, generated: new Array(26).fill(real[0]) }, []);
  assert.deepEqual([rowCount(pieces.real), rowCount(pieces.generated)], [3000, 13000]);
});

test("two samples of one market cannot be told apart, whatever their lengths and depths", async () => {
  const shallow = market("real", 160, 150, 2).map(({ sequence }) => ({ sequence: toTicks(sequence, 1, 3) }));
  const { result, outputs } = await discriminate(market("real", 60, 500, 1), shallow, OPTIONS);
  assertClose(result.auc.value, 0.5, 0.12);
  assert.ok(result.auc.low < 0.5 && result.auc.high > 0.5);
  assert.equal([...outputs.real, ...outputs.generated].flatMap((block) => [...block]).length, result.testExamples);
});

test("a plainly different generator is told apart, the same way each time", async () => {
  const sides = [prompted(market("real", 200, 34, 1)), prompted(market("worse", 200, 34, 2))];
  for (const { sequence } of sides[1]) for (let at = 1; at < sequence.book.length; at += 2) sequence.book[at] *= 30;
  sides[1][7].sequence.book[400] = 1e300;
  const found = await discriminate(...sides, OPTIONS);
  assert.ok(found.result.auc.value > 0.95 && found.result.auc.low > 0.5);
  assert.deepEqual(await discriminate(...sides, OPTIONS), found);
});

test("too little data gives the reason", async () => {
  const real = market("real", 20, 500, 1);
  assert.match((await discriminate(real, [], OPTIONS)).why, /too few/);
  assert.match((await discriminate(real, [marked(0, 9000)], OPTIONS)).why, /too few/);
  assert.match((await discriminate(real, real.slice(0, 2), OPTIONS)).why, /needs \d+ \w+ windows/);
});

test("the area counts pairs, with ties as half, and keeps an interval at 1", () => {
  const block = (positive, negative) => ({
    positive: Float64Array.from(positive),
    negative: Float64Array.from(negative),
  });
  const random = new Random(1);
  assert.deepEqual(rocAuc([block([3, 1], [1]), block([2], [0, 5])], 99, random), {
    value: 5.5 / 9,
    low: null,
    high: null,
  });
  const { value, low, high } = rocAuc(new Array(20).fill(block([2, 3], [0, 1])), 99, random);
  assert.deepEqual([value, high], [1, 1]);
  assertClose(low, 40 / (40 + 2.861 ** 2), 1e-3);
});

test("the interval covers the true area of dependent outputs", () => {
  // Both classes have variance 1 and their means differ by √2, so the area is Φ(1).
  let covered = 0;
  for (let run = 0; run < 200; run++) {
    const random = new Random(run);
    const draw = (centre) => {
      const shared = centre + 0.6 * random.normal();
      return Float64Array.from({ length: 12 }, () => shared + 0.8 * random.normal());
    };
    const blocks = Array.from({ length: 20 }, () => ({ positive: draw(Math.SQRT2), negative: draw(0) }));
    const { low, high } = rocAuc(blocks, 49, random);
    assert.ok(high - low < 0.4);
    covered += low < 0.8413 && high > 0.8413;
  }
  assert.ok(covered >= 194, `covered ${covered} times in 200`);
});
