import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { openData } from "../../dist/formats/open.js";
import { readWhole } from "../../dist/formats/read.js";
import { compare } from "../../dist/index.js";
import { altered, mapPrices, market } from "../support/books.js";
import { AAPL, lobscore, needsShared, SHARED } from "../support/harness.js";

const OPTIONS = { only: ["lob-id"], threads: 1, resamples: 99 };

test("raising all prices of a real day by whole ticks leaves MIND and FID at 0", needsShared, async () => {
  const day = await readWhole((await openData(AAPL)).sources[0]);
  const raised = altered([day], (sequence) => mapPrices(sequence, (price) => price + 293 * 100));
  const { lobId } = (await compare(day, raised, OPTIONS)).models[0];
  assert.deepEqual([lobId.mind.value, lobId.fid.value, lobId.windows], [0, 0, 729]);
  const published = (await compare(day, raised, { ...OPTIONS, protocol: "published" })).models[0].lobId;
  assert.ok(published.mind.value > 0.1);
  assert.notEqual(published.hash, lobId.hash);
});

test("the two TSLA models are ranked above the floor, with their empty levels", needsShared, () => {
  const files = ["replay", "TRADES", "CGAN"].map((name) =>
    join(SHARED, `data/generated/${name}_TSLA_2015-01-30.csv.gz`),
  );
  const { status, stdout, stderr } = lobscore(["compare", ...files, "--json", "-"]);
  assert.equal(status, 0, stderr);
  const { models, ranking } = JSON.parse(stdout);
  assert.deepEqual([ranking.by, ...models.map(({ rank }) => rank)], ["mind", 1, 2]);
  for (const { lobId, summary, problems } of models) {
    assert.ok(lobId.mind.value > 2 * lobId.mind.floor && summary.l1.mean.value > 2 * summary.l1.mean.floor);
    assert.ok(problems.some(({ kind }) => kind === "empty-ask-levels"));
  }
});

test("all sides are compared at one recorded n, on the levels that they share", async () => {
  const models = { few: market(2, { sequences: 6, rows: 100 }), many: market(3, { sequences: 40, rows: 100 }) };
  const result = await compare(market(1, { sequences: 30, rows: 100 }), models, { ...OPTIONS, depth: 4 });
  for (const { lobId } of result.models) {
    assert.deepEqual([lobId.windows, lobId.levels], [6, 4]);
    assert.ok(Number.isFinite(lobId.fid.value) && lobId.fid.value > 0);
  }
  assert.match(result.notes.join(), /4 of its 10 levels.*small sample/);
});

test("blocks shorter than a window skip LOB-ID, unless they are said to be consecutive", async () => {
  const blocks = (seed) => {
    const [{ book }] = market(seed, { sequences: 1, rows: 640 });
    return Array.from({ length: 20 }, (_, i) => ({ books: book.subarray(i * 32 * 40, (i + 1) * 32 * 40), levels: 10 }));
  };
  const real = market(1, { sequences: 1, rows: 640 });
  const [short] = (await compare(real, blocks(2), OPTIONS)).models;
  assert.equal(short.lobId, null);
  assert.match(short.skipped[0].why, /--consecutive/);
  assert.equal((await compare(real, blocks(2), { ...OPTIONS, consecutive: true })).models[0].lobId.windows, 55);
});
