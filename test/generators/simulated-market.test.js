import assert from "node:assert/strict";
import { test } from "node:test";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { correlation, mean } from "../../dist/stats/describe.js";
import { assertClose } from "../support/harness.js";

const simulate = (variant, seed = 1) => simulateMarket({ variant, sequences: 200, rows: 500, seed });

/** The mean distance from the best ask to the tenth, over rows `from` to `to` of every sequence. */
function span(sequences, from, to) {
  const rows = Array.from({ length: to - from }, (_, i) => 40 * (from + i));
  return mean(sequences.flatMap(({ book }) => rows.map((at) => book[at + 36] - book[at + 2])));
}

test("every variant has ten full levels on the grid, an open spread and rising times", () => {
  for (const variant of ["real", "better", "worse"]) {
    for (const { rows, book, timeNs } of simulateMarket({ variant, sequences: 2, rows: 20_000, seed: 3 })) {
      assert.equal(rows, 20_000);
      assert.ok(book.every((value, at) => value > 0 && (at % 2 === 1 || value % 100 === 0)));
      assert.ok(timeNs.every((time, row) => book[row * 40] > book[row * 40 + 2] && !(time < timeNs[row - 1])));
    }
  }
});

test("the seed decides the market", () => {
  const small = (seed) => simulateMarket({ variant: "real", sequences: 2, rows: 50, seed });
  assert.deepEqual(small(1), small(1));
  assert.notDeepEqual(small(1)[0].book, small(2)[0].book);
});

test("the real market is the same early and late in a sequence, and the worse one drifts", () => {
  const [real, worse] = [simulate("real"), simulate("worse")];
  assertClose(span(real, 400, 500) / span(real, 0, 100), 1, 0.04);
  assert.ok(span(worse, 400, 500) / span(worse, 0, 100) > 1.3);
});

test("activity and order flow persist in the real market", () => {
  const [{ timeNs, messages }] = simulateMarket({ variant: "real", sequences: 1, rows: 100_000, seed: 1 });
  const blocks = Array.from({ length: 999 }, (_, i) => 100 * i);
  const durations = blocks.map((at) => Math.log(timeNs[at + 100] - timeNs[at]));
  const flow = blocks.map((at) =>
    mean(messages.direction.slice(at, at + 100).map((d, i) => (messages.type[at + i] === 4 ? d : 0))),
  );
  assert.ok(correlation(durations.slice(1), durations.slice(0, -1)) > 0.4);
  assert.ok(correlation(flow.slice(1), flow.slice(0, -1)) > 0.1);
});
