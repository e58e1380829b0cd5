import assert from "node:assert/strict";
import { test } from "node:test";
import { checkFaults, compare } from "../../dist/index.js";
import { Random } from "../../dist/stats/random.js";
import { altered, books, mapPrices, market } from "../support/books.js";
import { assertClose } from "../support/harness.js";

const real = market(1);
const other = market(2);
const SCORES = { only: ["scores"], threads: 1, resamples: 99 };
const score = async (a, b, options) => (await compare(a, b, { ...SCORES, ...options })).models[0];
const problem = ({ problems }, kind) => problems.find((entry) => entry.kind === kind);
const values = ({ scores }) =>
  Object.values(scores).flatMap(({ l1, wasserstein, ks }) => [l1, wasserstein, ks].map((d) => d.value));

test("an empty side gives no spread for its row, and is counted by side", async () => {
  for (const marker of [9_999_999_999, -1, 2_147_483_647]) {
    const broken = books(200, (row) => ({ spread: 1 + (row % 3) }), 1);
    for (const row of [5, 6, 7]) broken.books.set([marker, 0], row * 4);
    const model = await score(
      books(200, (row) => ({ spread: 1 + (row % 3) })),
      broken,
    );
    assert.equal(model.scores.spread.generated.n, 197);
    assert.ok(model.scores.spread.generated.mean < 3);
    assert.deepEqual([problem(model, "empty-ask-side").count, problem(model, "empty-ask-side").line], [3, 6]);
    assert.equal(problem(model, "empty-bid-side"), undefined);
  }
});

test("one value of 1e10 among 1,000 makes no distance better", async () => {
  const random = new Random(1);
  const sample = (centre) => books(1000, () => ({ askSize: Math.round(centre + 20 * random.normal()) }), 1);
  const [a, b] = [sample(200), sample(230)];
  const before = (await score(a, b)).scores.ask_volume_touch;
  b.books[1] = 8e9;
  const after = (await score(a, b)).scores.ask_volume_touch;
  assert.ok(after.wasserstein.value > before.wasserstein.value);
  assert.ok(after.l1.value > before.l1.value - 0.02 && after.ks.value >= before.ks.value - 0.001);
  assert.ok(after.histogram.edges.at(-1) < 400);
});

test("a constant spread on both sides has distance 0 and one bar", async () => {
  const { spread } = (
    await score(
      books(300, () => ({})),
      books(300, () => ({ askSize: 7 })),
    )
  ).scores;
  assert.deepEqual([spread.l1.value, spread.wasserstein.value, spread.ks.value, spread.l1.pValue], [0, 0, 0, 1]);
  assert.deepEqual(spread.histogram.real, [1]);
});

test("L1 sees a tenth of the values differ when the rest are equal, unlike the published protocol", async () => {
  const sample = (size) => books(1000, (row) => ({ askSize: row === 1 ? 9000 : row % 10 === 0 ? size : 100 }), 1);
  assertClose((await score(sample(5), sample(5000))).scores.ask_volume_touch.l1.value, 0.1, 1e-12);
  assert.equal((await score(sample(5), sample(5000), { protocol: "published" })).scores.ask_volume_touch.l1.value, 0);
});

test("without cancels those scores are skipped, and all summaries cover the same scores", async () => {
  const none = altered(other, ({ messages }) => {
    messages.type = messages.type.map((type) => (type === 2 || type === 3 ? 5 : type));
  });
  const { models, notes } = await compare(real, { other, none }, SCORES);
  assert.equal(models[1].skipped.length, 5);
  for (const { why } of models[1].skipped) assert.match(why, /generated data has no .*cancel/);
  assert.deepEqual(
    models.map(({ summary }) => summary.count),
    [16, 16],
  );
  assert.equal(Object.keys(models[0].scores).length, 21);
  assert.match(notes.join(), /16 scores/);
});

test("an id column of one filler is named as unusable, and only time to cancel is skipped", async () => {
  for (const filler of [-9999, 0]) {
    const arrays = other.map(({ book, timeNs, messages }) => ({
      books: book,
      times: timeNs.map((ns) => ns / 1e9),
      messages: { ...messages, orderId: messages.orderId.map(() => filler) },
    }));
    const model = await score(real, arrays);
    assert.deepEqual(
      model.skipped.map(({ what }) => what),
      ["log_time_to_cancel"],
    );
    assert.match(model.skipped[0].why, /order id column/);
  }
});

test("time going backwards and crossed books are counted on either side, and the run goes on", async () => {
  const crossed = altered(real, ({ book }, index) => {
    if (index === 3) book[40 * 9 + 2] = book[40 * 9] + 100;
  });
  const backwards = altered(other, ({ timeNs }) => {
    timeNs[20] = timeNs[19] - 1;
  });
  const result = await compare(crossed, backwards, SCORES);
  assert.deepEqual([problem(result.real, "crossed-book").count, problem(result.real, "crossed-book").line], [1, 10]);
  assert.equal(problem(result.models[0], "time-backwards").count, 24);
  assert.equal(result.models[0].summary.count, 21);
  assert.equal(checkFaults(result).length, 2);
});

test("every rollout of a prompt is scored, and those without a partner are listed", async () => {
  const named = (sequences, prompt) =>
    sequences.map((sequence, i) => ({ ...sequence, name: `s${i}`, prompt: prompt(i) }));
  const model = await score(
    named(real, String),
    named(market(3, { sequences: 73 }), (i) => String(Math.floor(i / 3))),
  );
  assert.equal(model.scores.spread.generated.n, 73 * 300);
  assert.deepEqual(model.unmatched, ["s72"]);
});

test("books alone get 10 scores, and 12 with times", async () => {
  const bare = await score(
    real,
    other.map(({ book }) => ({ books: book, levels: 10 })),
  );
  assert.equal(bare.summary.count, 10);
  const timed = await score(
    real,
    other.map(({ book, timeNs }) => ({ books: book, times: timeNs.map((ns) => ns / 1e9) })),
  );
  assert.equal(timed.summary.count, 12);
  assert.ok(timed.scores.touch_outflow_per_min && !timed.scores.vol_per_min);
  assert.deepEqual([...new Set(timed.skipped.map(({ why }) => why))], ["the generated data has no messages"]);
});

test("off-grid prices and fractional sizes are reported only where the real data has none", async () => {
  const halve = (sequences) => altered(sequences, ({ book }) => book.set([book[0] - 30, 0.5]));
  const model = await score(real, halve(other));
  assert.deepEqual([problem(model, "off-tick-price").count, problem(model, "fractional-size").count], [24, 24]);
  assert.equal(problem(await score(halve(real), halve(other), { tick: 100 }), "fractional-size"), undefined);
});

test("prices in dollars, cents or float32 score as those in 1/10,000 do, on either side", async () => {
  const expected = values(await score(real, other));
  const inUnit = (sequences, change) => altered(sequences, (sequence) => mapPrices(sequence, change));
  for (const change of [(price) => price / 1e4, (price) => price / 100, (price) => Math.fround(price / 1e4)]) {
    for (const sides of [
      [inUnit(real, change), other],
      [real, inUnit(other, change)],
    ]) {
      const { models, notes } = await compare(...sides, SCORES);
      assert.deepEqual(values(models[0]), expected);
      assert.match(notes.join(), /multiplied by/);
    }
  }
  const odd = inUnit(other, (price) => price / 777);
  await assert.rejects(score(real, odd), /--price-scale/);
  assert.deepEqual(values(await score(real, odd, { priceScale: 777 })), expected);
});

test("an instrument 100 times as dear with the same tick is not taken for another unit", async () => {
  const dear = altered(other, (sequence) => mapPrices(sequence, (price) => price + 99 * real[0].book[0]));
  assert.deepEqual(values(await score(real, dear)), values(await score(real, other)));
});

test("a copy of the real data is flagged and not ranked, even as a shifted excerpt", async () => {
  const excerpt = altered(real.slice(5), (sequence) => mapPrices(sequence, (price) => price + 700));
  const { models, ranking } = await compare(real, { copy: real, excerpt, other }, SCORES);
  assert.deepEqual(
    models.map(({ copied, rank }) => [copied, rank]),
    [
      [true, null],
      [true, null],
      [false, 1],
    ],
  );
  assert.deepEqual(ranking.l1, ["other"]);
});

test("repeating every row 100 times makes no interval narrower", async () => {
  const sample = (seed, repeats) => {
    const random = new Random(seed);
    return Array.from({ length: 10 }, () => {
      const spreads = Array.from({ length: 50 }, () => 1 + random.integer(3 + seed));
      return books(50 * repeats, (row) => ({ spread: spreads[Math.floor(row / repeats)] }), 1);
    });
  };
  const [once, repeated] = await Promise.all(
    [1, 100].map((n) => score(sample(1, n), sample(2, n), { scores: ["spread"] })),
  );
  for (const distance of ["l1", "ks"]) {
    const width = ({ scores }) => scores.spread[distance].high - scores.spread[distance].low;
    assertClose(width(repeated), width(once), 1e-12, distance);
  }
  assert.match(once.optimistic, /too little data/);
});

test("sides of unequal depth are cut to what they share, even if one late sequence is shallower", async () => {
  const cut = (sequences, depth) =>
    sequences.map(({ book, rows }) => ({
      books: Array.from({ length: rows }, (_, row) => book.subarray(row * 40, row * 40 + 4 * depth)),
    }));
  const mixed = [...cut(other.slice(0, 1), 10), ...cut(other.slice(1, 2), 3), ...cut(other.slice(2), 10)];
  const result = await compare(real, mixed, SCORES);
  assert.equal(result.settings.levels, 3);
  assert.deepEqual(values(result.models[0]), values(await score(cut(real, 3), cut(other, 3))));
});

test("a single row gives distances without uncertainty, and nothing that JSON cannot hold", async () => {
  const result = await compare(
    books(1, () => ({})),
    books(1, () => ({ spread: 2 })),
    { threads: 1 },
  );
  assert.deepEqual(result.models[0].scores.spread.l1, {
    value: 1,
    low: null,
    high: null,
    floor: null,
    pValue: null,
    halves: null,
  });
  assert.deepEqual(JSON.parse(JSON.stringify(result)), result);
});

test("mistyped names and unusable numbers are refused with the right choice", async () => {
  await assert.rejects(score(real, other, { scores: ["spred"] }), /Did you mean "spread"/);
  await assert.rejects(score(real, other, { only: ["lobid"] }), /Did you mean "lob-id"/);
  await assert.rejects(score(real, other, { conditional: ["spread | tme"] }), /Did you mean "time"/);
  await assert.rejects(score(real, other, { resamples: 1e9 }), /from 99 to 9999/);
  await assert.rejects(score(real, other, { oracles: ["nobody"] }), /Unknown model/);
});
