import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compare, compareFolder } from "../../dist/index.js";
import { market } from "../support/books.js";
import { assertClose, lobscore, scratch } from "../support/harness.js";

const root = scratch();
const DAYS = [
  ["AAA", "2023-01-03", 1],
  ["AAA", "2023-01-04", 2],
  ["BBB", "2023-01-03", 3],
];
const SHAPE = { sequences: 20, rows: 200 };
const OPTIONS = { only: ["scores"], threads: 1 };

function write(folder, stem, suffix, sequences) {
  mkdirSync(folder, { recursive: true });
  for (const [id, { book, rows }] of sequences.entries()) {
    const lines = Array.from({ length: rows }, (_, row) => book.subarray(40 * row, 40 * (row + 1)).join());
    writeFileSync(join(folder, `${stem}_orderbook_real_id_${id}${suffix}.csv`), `${lines.join("\n")}\n`);
  }
}

for (const variant of ["better", "worse"]) {
  for (const [stock, date, seed] of DAYS) {
    if (variant === "worse" && stock === "BBB") continue;
    const folder = join(root, variant, stock, "2023_Jan");
    write(join(folder, "data_real"), `${stock}_${date}`, "", market(seed, SHAPE));
    write(join(folder, "data_gen"), `${stock}_${date}`, "_gen_id_0", market(10 + seed, { ...SHAPE, variant }));
  }
}

test("a tree gives the mean and deviation over the stock-days that all models have, and a table per stock", async () => {
  const { leaderboard, models, ranking, notes } = await compareFolder(root, OPTIONS);
  const days = [];
  for (const [, date] of DAYS.slice(0, 2)) {
    const sides = ["data_real", "data_gen"].map((side) => join(root, "better/AAA/2023_Jan", side, `*${date}*`));
    days.push((await compare(...sides, OPTIONS)).models[0].summary.l1.mean.value);
  }
  const [best] = leaderboard.overall;
  assert.deepEqual([best.model, best.rank, best.stockDays], ["better", 1, 2]);
  assertClose(best.l1.mean, (days[0] + days[1]) / 2, 1e-12);
  assertClose(best.l1.deviation, Math.abs(days[0] - days[1]) / Math.SQRT2, 1e-12);
  assertClose(models[0].summary.l1.mean.value, best.l1.mean, 1e-12);
  assert.deepEqual(
    leaderboard.stocks.map(({ stock, rows }) => [stock, rows.length]),
    [
      ["AAA", 2],
      ["BBB", 1],
    ],
  );
  assert.deepEqual(ranking.l1, ["better", "worse"]);
  assert.match(notes.join(), /2 of 3 stock-days/);
});

test("the ranking tells a poor model from good ones, but not two good ones from each other", async () => {
  const shape = { sequences: 60, rows: 300 };
  const models = { a: market(2, shape), b: market(3, shape), poor: market(4, { ...shape, variant: "worse" }) };
  const { ranking } = await compare(market(1, shape), models, OPTIONS);
  for (const { worse, distinct, low, value, high } of ranking.differences) {
    assert.equal(distinct, worse === "poor");
    assert.ok(low < value && value < high && distinct === low > 0);
  }
  assert.equal(ranking.differences.length, 3);
});

test("an oracle is listed but not ranked", async () => {
  const { models } = await compareFolder(root, { ...OPTIONS, oracles: ["better"] });
  assert.deepEqual(
    models.map(({ oracle, rank }) => [oracle, rank]),
    [
      [true, null],
      [false, 1],
    ],
  );
});

test("exit codes: 0 for a result, 1 for a failed check, 2 for unusable input", () => {
  const folder = join(root, "worse/AAA/2023_Jan");
  const run = (...args) => lobscore(["compare", folder, "--only", "scores", "--threads", "1", ...args]);
  assert.equal(run("--fail-above", "l1=0.9", "--strict").status, 0);
  const failed = run("--fail-above", "spread=1.5x,mind=1000");
  assert.equal(failed.status, 1);
  assert.match(failed.stderr, /spread is .* 1.5 times the floor.*has no mind to check/s);
  assert.match(failed.stdout, /mean L1/);
  assert.equal(run("--fail-above", "mnid=3").status, 2);
  const missing = lobscore(["compare", join(root, "nothing"), folder]);
  assert.deepEqual([missing.status, missing.stdout], [2, ""]);
});
