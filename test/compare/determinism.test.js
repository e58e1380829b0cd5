import assert from "node:assert/strict";
import { test } from "node:test";
import { compare } from "../../dist/index.js";
import { market } from "../support/books.js";

const real = market(1);
const models = { near: market(2, { variant: "better" }), long: market(3, { sequences: 2, rows: 600 }) };

test("one seed gives the same result on any number of threads, and another seed moves only the random parts", async () => {
  const result = await compare(real, models, { threads: 1, resamples: 99 });
  assert.deepEqual(await compare(real, models, { threads: 3, resamples: 99 }), result);
  assert.deepEqual(JSON.parse(JSON.stringify(result)), result);
  const reseeded = await compare(real, models, { threads: 1, resamples: 99, seed: 1, only: ["scores"] });
  const [before, after] = [result, reseeded].map(({ models }) => models[0].scores.spread.l1);
  assert.equal(after.value, before.value);
  assert.notEqual(after.floor, before.floor);
});

test("a score does not depend on what else is asked for, or in which order", async () => {
  const run = async (scores) =>
    (await compare(real, models.near, { threads: 1, only: ["scores"], scores })).models[0].scores;
  const both = await run(["ofi", "spread"]);
  assert.equal(JSON.stringify(await run(["Spread", "ofi"])), JSON.stringify(both));
  assert.deepEqual((await run(["ofi"])).ofi, both.ofi);
});
