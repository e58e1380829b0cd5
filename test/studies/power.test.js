import assert from "node:assert/strict";
import { test } from "node:test";
import { study } from "../../dist/api/study.js";
import { toTicks } from "../../dist/market/ticks.js";
import { Random } from "../../dist/stats/random.js";
import { denseRows } from "../../dist/stats/table.js";
import { relativeData, sizeNeeded } from "../../dist/studies/power/needed.js";
import { dealBlocks, detectionRate } from "../../dist/studies/power/trials.js";
import { assertClose } from "../support/harness.js";
import { market, networkFile } from "./support.js";

/** Blocks that are one standard normal number each, and copies that are `shift` greater. */
function normalBlocks(shift) {
  const random = new Random(1, "normal blocks");
  const real = Array.from({ length: 2000 }, () => random.normal());
  const values = Float64Array.from([...real, ...real.map((value) => value + shift)]);
  return {
    blocks: real.length,
    cells: 1,
    items: denseRows(values, 1),
    owners: Int32Array.from(values.keys()),
    statistic: () => (first, second) => Math.abs(first[0] - second[0]),
  };
}

test("a test never sees a block and its own copy", () => {
  const units = dealBlocks(20, 10, new Random(0));
  for (let block = 0; block < 20; block++) assert.notEqual(units[block] >= 0, units[20 + block] >= 0);
  assert.ok(units.subarray(0, 20).every((unit) => unit < 10));
  assert.ok(units.subarray(20).every((unit) => unit < 0 || unit >= 10));
});

test("the rate of detection is 1% without a difference, and near the t-test's power with one", () => {
  const rate = (shift, trials) => detectionRate(normalBlocks(shift), 32, { trials, permutations: 199 }, new Random(0));
  assertClose(rate(0, 2000), 0.01, 0.007);
  // A shift of 2.66·√(2/32) puts the statistic on the critical value of t with 62 degrees, at 1% on two sides.
  assertClose(rate(2.66 * Math.sqrt(2 / 32), 400), 0.5, 0.08);
});

test("the size needed is interpolated in the logarithm, and bounded at the ends", () => {
  const sizes = [100, 400, 1600];
  assert.deepEqual(sizeNeeded(sizes, [0.6, 1]), { value: 200, bound: null });
  assert.deepEqual(sizeNeeded(sizes, [0.8, 0.7, 0.9]), { value: 800, bound: null });
  assert.deepEqual(sizeNeeded(sizes, [0.9, 1]), { value: 100, bound: "at most" });
  assert.deepEqual(sizeNeeded(sizes, [0, 0.1, 0.7]), { value: 1600, bound: "more than" });
  assert.equal(sizeNeeded(sizes, []), null);
});

test("relative data leaves out the strengths that do not tell", () => {
  const curves = (...all) => all.map(([value, bound = null]) => ({ needed: { value, bound } }));
  const [never, always] = [
    [1600, "more than"],
    [100, "at most"],
  ];
  assert.deepEqual(relativeData(curves(never, [400], always), curves(never, never, always)), {
    value: 0.25,
    bound: "at most",
  });
  assert.deepEqual(relativeData(curves([400], [100]), curves([200], [200])), { value: 1, bound: null });
  assert.deepEqual(relativeData(curves(never), curves([800])), { value: 2, bound: "more than" });
  assert.equal(relativeData(curves([400, "more than"]), curves([800])), null);
  assert.equal(relativeData(curves(never, always), curves(never, always)), null);
});

test("power rises with the strength, beside few false alarms, whatever the threads", async () => {
  const real = market(32, 200);
  const options = { quick: true, trials: 10, distortions: ["Random-Walk"], measures: ["published", "statistics"] };
  options.embedding = [await networkFile("mine")];
  const result = await study("power", real, { ...options, threads: 1 });
  assert.deepEqual(
    result.measures.map(({ name }) => name),
    ["statistics", "published", "mine"],
  );
  assert.deepEqual(result.sizes, [1600, 3200]);
  assert.equal(result.scores.length, 21);
  assert.ok(result.distortions[0].curves[0][1].needed.value < 3200);
  for (const { falseAlarmRate } of result.measures) assert.ok(falseAlarmRate <= 0.05);
  assert.equal(result.measures[1].relativeData.all, 1);
  assert.equal(result.measures[0].relativeData.heldOut, null);
  assert.deepEqual(await study("power", real, { ...options, threads: 2 }), result);
});

test("books of one level skip what needs depth, and without the published network nothing is relative", async () => {
  const real = market(32, 100).map(({ rows, levels, book }) => toTicks({ rows, levels, book }, 1, 1));
  const options = { quick: true, trials: 10, blockRows: 100, measures: ["statistics"] };
  const result = await study("power", real, { ...options, distortions: ["deep-book", "jump"] });
  assert.deepEqual(
    result.distortions.map(({ name }) => name),
    ["jump"],
  );
  assert.match(result.notes.join(), /one level: deep-book/);
  assert.equal(result.measures[0].relativeData.all, null);
  await assert.rejects(study("power", real, { ...options, distortions: ["level-swap"] }), /two levels or more/);
});
