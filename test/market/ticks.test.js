import assert from "node:assert/strict";
import { test } from "node:test";
import { inferTick, toTicks } from "../../dist/market/ticks.js";
import { Random } from "../../dist/stats/random.js";

const withPrices = (prices) => ({
  rows: prices.length / 2,
  levels: 1,
  book: Float64Array.from(prices.flatMap((price) => [price, 1])),
});

test("the tick is found on sparse grids, in any unit and through float32", () => {
  const random = new Random(1);
  for (const [tick, first] of [
    [100, 58_533],
    [0.01, 58_533],
    [0.25, 19_000],
    [1 / 64, 7000],
    [1e-8, 300],
    [100, 7e7],
    [2.5e8, 19_000],
  ]) {
    const steps = Array.from({ length: 200 }, () => first + random.integer(3000));
    for (const round of tick < 1 ? [Number, Math.fround] : [Number]) {
      const sequence = withPrices(steps.map((step) => round(step * tick)));
      assert.equal(inferTick([sequence]), tick);
      assert.deepEqual([...toTicks(sequence, tick).book.filter((_, at) => at % 2 === 0)], steps);
    }
  }
});

test("a few odd prices do not shrink the tick, and stay off the grid", () => {
  const sequence = withPrices([...Array.from({ length: 299 }, (_, i) => 50_000 + 100 * i), 50_050]);
  assert.equal(inferTick([sequence]), 100);
  assert.equal(toTicks(sequence, 100).book.at(-2), 500.5);
});

test("one price has no tick", () => {
  assert.equal(inferTick([withPrices([100, Number.NaN])]), undefined);
});
