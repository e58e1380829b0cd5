// One model of a sweep has diverged or was cut short.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkThresholds, compare, renderText, report } from "../../dist/index.js";
import { market } from "../support/books.js";

const SHAPE = { sequences: 20, rows: 150 };
const OPTIONS = { only: ["scores", "lob-id"], threads: 1, resamples: 99 };
const real = market(1, SHAPE);
const working = {
  better: market(2, { ...SHAPE, variant: "better" }),
  worse: market(3, { ...SHAPE, variant: "worse" }),
};
const sound = await compare(real, working, OPTIONS);
const ranks = ({ models }) => models.map(({ rank }) => rank);

test("a model of nothing but NaN has no rank, fails any limit, and takes no score from the others", async () => {
  const diverged = real.map(({ rows }) => ({ books: new Float64Array(40 * rows).fill(Number.NaN), levels: 10 }));
  const books = ({ book }) => ({ books: book, levels: 10 });
  const models = { better: working.better.map(books), worse: working.worse.map(books) };
  const without = await compare(real, models, { ...OPTIONS, only: ["scores"] });
  const result = await compare(real, { diverged, ...models }, { ...OPTIONS, only: ["scores"] });
  assert.deepEqual(ranks(result), [null, 1, 2]);
  assert.deepEqual(result.models[1].summary, without.models[0].summary);
  assert.deepEqual(checkThresholds(result, [{ measure: "l1", limit: 1 }]), ["diverged holds only empty books."]);
  assert.match(renderText(result), /diverged \(empty\)/);
  assert.match(await report(result, "html"), /diverged gave only empty books/);
});

test("a model of three windows gets no MIND, and leaves that of the others as it was", async () => {
  const result = await compare(real, { ...working, cut: market(4, { sequences: 1, rows: 120 }) }, OPTIONS);
  assert.equal(sound.ranking.by, "mind");
  assert.deepEqual(
    result.models.map(({ lobId }) => lobId),
    [...sound.models.map(({ lobId }) => lobId), null],
  );
  assert.deepEqual([result.ranking.by, result.ranking.mind, ranks(result)], ["l1", null, [1, 2, 3]]);
  assert.match(result.models[2].skipped.find(({ what }) => what === "lob-id").why, /it has 3 windows/);
});

test("a lone name in place of a list is refused", async () => {
  for (const name of ["conditional", "oracles", "plugins"])
    await assert.rejects(compare(real, working, { [name]: "better" }), { message: `${name} must be a list.` });
});

test("one row is not said to be like the real data, nor does it pass a multiple of its floor", async () => {
  const row = { books: real[0].book.slice(400, 440), levels: 10 };
  const result = await compare(real, row, { ...OPTIONS, only: ["scores"] });
  assert.match(renderText(result), /Scores +too little data to test/);
  assert.match(
    checkThresholds(result, [{ measure: "l1", limit: 2, timesFloor: true }])[0],
    /too little data to check l1/,
  );
  assert.deepEqual(checkThresholds(sound, [{ measure: "l1", limit: 100, timesFloor: true }]), []);
});
