import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ASK_PRICE, BID_PRICE, compare } from "../../dist/index.js";
import { books, market } from "../support/books.js";
import { assertClose, scratch } from "../support/harness.js";

const [real, generated] = [market(1), market(2, { variant: "worse" })];
const gap = ({ rows, book }) =>
  Array.from({ length: rows }, (_, row) => book[40 * row + ASK_PRICE] - book[40 * row + BID_PRICE]);
const meanOf = ({ values, shares }) => values.reduce((total, value, i) => total + value * shares[i], 0);

test("a user's score gets all that a built-in one gets, and stays out of the summary", async () => {
  const options = {
    only: ["scores", "horizon"],
    customScores: { gap: { measure: gap, discrete: true, unit: "ticks" } },
  };
  const [model] = (await compare(real, generated, options)).models;
  assert.deepEqual(model.scores.gap, model.scores.spread);
  assert.deepEqual(model.horizon.gap, model.horizon.spread);
  assert.equal(model.summary.count, 21);
});

test("a user's distance is exact, and gets an interval, a floor and a p-value", async () => {
  const customDistances = { means: (a, b) => Math.abs(meanOf(a) - meanOf(b)) };
  const { spread } = (await compare(real, generated, { only: ["scores"], scores: ["spread"], customDistances }))
    .models[0].scores;
  const { value, low, high, floor, pValue } = spread.custom.means;
  assertClose(value, Math.abs(spread.real.mean - spread.generated.mean), 1e-9);
  assert.ok(floor < low && low < value && value < high && pValue <= 0.01);
});

test("a plugin reaches worker threads", async () => {
  const plugin = join(scratch(), "my plugin.mjs");
  writeFileSync(plugin, "export const scores = { length: ({ rows }) => rows };");
  const options = { only: ["scores"], scores: ["length"], plugins: [plugin], threads: 2 };
  const [model] = (await compare(real, generated, options)).models;
  assert.deepEqual(model.scores.length.generated, { n: 24, mean: 300 });
  await assert.rejects(compare(real, generated, { plugins: [`${plugin}x`] }), /Cannot load the plugin/);
});

test("a name that is taken, or a function that returns nonsense, is refused", async () => {
  const run = (options) => compare(real, generated, { only: ["scores"], ...options });
  await assert.rejects(run({ customScores: { spread: gap } }), /"spread" is taken/);
  await assert.rejects(run({ customScores: { mine: () => undefined } }), /"mine" returned undefined/);
  await assert.rejects(run({ customDistances: { mine: () => -1 } }), /"mine" returned -1/);
});

test("a conditional score sees a dependence that the score alone hides", async () => {
  const sample = (flip) => books(4000, (row) => ({ spread: 1 + (row % 2), askSize: (row + flip) % 2 ? 50 : 500 }), 1);
  const options = { threads: 1, only: ["scores", "conditional"], conditional: ["spread | ask_volume_touch"] };
  const [model] = (await compare(sample(0), sample(1), options)).models;
  assert.deepEqual([model.scores.spread.l1.value, model.scores.ask_volume_touch.l1.value], [0, 0]);
  for (const name of ["ask_volume | spread", "spread | ask_volume_touch"]) {
    assert.equal(model.conditional[name].l1.value, 1);
    assert.deepEqual(
      model.conditional[name].groups.map(({ weight }) => weight),
      [0.5, 0.5],
    );
  }
  assert.deepEqual(
    model.skipped.filter(({ what }) => what.includes("|")).map(({ why }) => why),
    Array(2).fill("neither side has any times"),
  );
});

test("hours are weighted by their pooled rows, and an hour that one side lacks lowers the coverage", async () => {
  const sample = (hours, spreadAt) => ({
    ...books(hours.length, (row) => ({ spread: spreadAt(hours[row]) }), 1),
    times: hours.map((hour, row) => 3600 * hour + row),
  });
  const hours = (...counts) => counts.flatMap((count, index) => Array(count).fill(10 + index));
  const sides = [sample(hours(100, 300, 200), () => 1), sample(hours(100, 300), (hour) => hour - 9)];
  const { conditional } = (await compare(...sides, { threads: 1, only: ["conditional"] })).models[0];
  assert.deepEqual([conditional["spread | time"].l1.value, conditional["spread | time"].coverage], [0.75, 0.8]);
});
