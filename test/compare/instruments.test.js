import assert from "node:assert/strict";
import { appendFileSync, cpSync, mkdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { checkFaults, compare, compareFolder, embed, profile } from "../../dist/index.js";
import { market, writeInstrument } from "../support/books.js";
import { scratch } from "../support/harness.js";

process.chdir(scratch());
const SHAPE = { sequences: 20, rows: 120 };
const OPTIONS = { only: ["scores"], scores: ["spread"], threads: 1, resamples: 99 };
const [narrow, wide] = [market(1, SHAPE), market(2, { ...SHAPE, variant: "worse" })];
const [narrowToo, wideToo] = [market(3, SHAPE), market(4, { ...SHAPE, variant: "worse" })];

// BBB has ten times the tick of AAA. `swapped` gives each instrument the other's spreads, so its pool is like the real one.
for (const [folder, first, second] of [
  ["real", narrow, wide],
  ["good", narrowToo, wideToo],
  ["swapped", wideToo, narrowToo],
]) {
  writeInstrument(folder, "AAA", first);
  writeInstrument(folder, "BBB", second, 10);
}
writeInstrument("one", "aaa", narrowToo);

const spreadOf = ({ models }) => models[0].scores.spread;

test("each instrument is compared by itself, on its own tick", async () => {
  const { leaderboard, ranking, settings } = await compare("real", ["swapped", "good"], OPTIONS);
  assert.deepEqual([ranking.l1, ranking.differences[0].distinct, settings.tick], [["good", "swapped"], true, null]);
  assert.deepEqual(
    leaderboard.stocks.map(({ stock }) => stock),
    ["AAA", "BBB"],
  );
  for (const { stock, rows } of leaderboard.stocks) {
    const alone = await compare("real", "good", { ...OPTIONS, instrument: stock });
    assert.equal(rows[0].l1.mean, spreadOf(alone).l1.value);
  }
});

test("a model too short for MIND on one instrument is not ranked by its MIND on the other", async () => {
  writeInstrument("short", "AAA", narrowToo);
  writeInstrument("short", "BBB", market(4, { sequences: 1, rows: 50 }), 10);
  const options = { ...OPTIONS, only: ["scores", "lob-id"] };
  const { leaderboard, ranking, models } = await compare("real", ["good", "short"], options);
  const hasMind = (rows) => rows.find(({ model }) => model === "short").mind !== null;
  assert.deepEqual([leaderboard.overall, ...leaderboard.stocks.map(({ rows }) => rows)].map(hasMind), [
    false,
    true,
    false,
  ]);
  assert.deepEqual([ranking.by, models[0].lobId.windows > 0, models[1].lobId], ["l1", true, null]);
});

test("instruments are told apart in LOB-Bench folders, alone or in a tree", async () => {
  const plain = await compare("real", ["good", "swapped"], OPTIONS);
  for (const model of ["good", "swapped"]) {
    cpSync("real", `tree/${model}/data_real`, { recursive: true });
    cpSync(model, `tree/${model}/data_gen`, { recursive: true });
  }
  assert.deepEqual((await compareFolder("tree", OPTIONS)).leaderboard.stocks, plain.leaderboard.stocks);
  assert.equal(spreadOf(await compareFolder("tree/good", OPTIONS)).l1.value, spreadOf(plain).l1.value);
});

test("an instrument that the other side lacks is left out and counted, with a stored profile too", async () => {
  const expected = spreadOf(await compare("real", "good", { ...OPTIONS, instrument: "AAA" }));
  const fewerModels = await compare("real", "one", OPTIONS);
  assert.deepEqual(spreadOf(fewerModels), expected);
  assert.match(fewerModels.notes.join(), /Left out.* 20 sequences of real \(BBB\)/);

  await profile("real", { ...OPTIONS, instrument: "AAA", out: "real.profile" });
  await profile("good", { ...OPTIONS, reference: "real.profile", out: "good.profile" });
  for (const sides of [
    ["real/AAA*", "good"],
    ["real.profile", "good"],
    ["real.profile", "good.profile"],
  ]) {
    const result = await compare(...sides, OPTIONS);
    assert.deepEqual(spreadOf(result), expected);
    assert.match(result.notes.join(), /Left out.* 20 sequences of good \(BBB\)/);
  }
});

test("the real data's faults count on an instrument that only some models have", async () => {
  cpSync("real", "crossed", { recursive: true });
  appendFileSync("crossed/BBB_2023-01-03_orderbook_real_id_0.csv", `${Array(10).fill("1000,1,2000,1").join()}\n`);
  const result = await compare("crossed", ["one", "good"], OPTIONS);
  assert.equal(result.real.sequences, 40);
  assert.match(checkFaults(result).join(), /crossed: 1 row with the best bid above/);
});

test("what cannot be split is refused, unless a pool is asked for", async () => {
  await assert.rejects(
    compare("real", narrowToo, OPTIONS),
    /AAA and BBB, and generated names none.*--instrument.*--pool/,
  );
  await assert.rejects(profile("real", { ...OPTIONS, out: "x" }), /holds AAA and BBB.*--instrument/);
  await assert.rejects(profile(["real/AAA*", "real/BBB*"], { ...OPTIONS, out: "x" }), /holds AAA and BBB/);
  await assert.rejects(embed("real", { out: "x.npy", threads: 1 }), /holds AAA and BBB/);
  const pooled = await compare("real", "good", { ...OPTIONS, pool: true });
  assert.deepEqual([pooled.leaderboard, pooled.real.sequences, pooled.settings.tick], [undefined, 40, 100]);
  await profile("real", { ...OPTIONS, pool: true, out: "pool.profile" });
  assert.deepEqual(spreadOf(await compare("pool.profile", "good", OPTIONS)), spreadOf(pooled));
});

test("a model's files that are named after its runs stay together", async () => {
  for (const run of ["seed1", "seed2"]) writeInstrument("runs", run, narrowToo);
  assert.equal((await compare("real/AAA*", "runs", OPTIONS)).models[0].sequences, 40);
});

test("a LOB-Bench folder as a model stands for its data_gen, and as the real data is refused", async () => {
  writeInstrument("run/data_gen", "AAA", narrowToo);
  mkdirSync("run/data_real");
  writeFileSync("run/log.txt", "finished\n");
  const { models } = await compare("real/AAA*", ["run", "lr=1=run", "run/data_gen"], OPTIONS);
  assert.deepEqual(
    models.map(({ name }) => name),
    ["run", "lr=1", "run/data_gen"],
  );
  for (const { scores } of models) assert.deepEqual(scores, models[2].scores);
  await assert.rejects(compare("run", "one", OPTIONS), /Name the real data first, such as run.data_real/);
});
