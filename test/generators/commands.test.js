import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { makeBaselines } from "../../dist/api/baselines.js";
import { fit } from "../../dist/api/fit.js";
import { generate } from "../../dist/api/generate.js";
import { writeLobster } from "../../dist/formats/lobster-writer.js";
import { openData } from "../../dist/formats/open.js";
import { readWhole } from "../../dist/formats/read.js";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { assertClose, lobscore, scratch } from "../support/harness.js";
import { ladder, MODELS, rateAndMix } from "./support.js";

const [REAL] = simulateMarket({ variant: "real", sequences: 1, rows: 6000, seed: 1 });
const BOOKS = { rows: REAL.rows, levels: REAL.levels, book: REAL.book };
const ZI = await fit("zi", REAL);

const refuses = (promise, message) => assert.rejects(promise, { name: "InputError", message });
const rowsOf = ({ book, timeNs, messages }) => ({ book, timeNs, messages });
const readAll = async (path) => Promise.all((await openData(path)).sources.map((source) => readWhole(source)));

async function pairIn(folder, name = "SIM_2024-03-01") {
  const files = {
    messageFile: join(folder, `${name}_message_10.csv`),
    bookFile: join(folder, `${name}_orderbook_10.csv`),
  };
  await writeLobster([REAL], files);
  return files;
}

/** In dollars and thousandths of a coin. */
function inDecimals(sequence) {
  const { book, messages } = sequence;
  return {
    ...sequence,
    book: book.map((value, at) => value / (at % 2 ? 1000 : 10_000)),
    messages: { ...messages, price: messages.price.map((p) => p / 10_000), size: messages.size.map((s) => s / 1000) },
  };
}

test("fit and generate write LOB-Bench's layout with the rows that the library returns", async () => {
  const cwd = scratch();
  const { messageFile, bookFile } = await pairIn(cwd);
  const fitted = lobscore(["fit", "Hawkes", messageFile, bookFile, "--out", "h.json"], { cwd });
  assert.match(fitted.stdout, /Fitted hawkes on 6,000 rows of SIM_2024-03-01 \(10 levels, tick 100\)/);
  const args = "generate h.json --out out --prompts 2 --rollouts 2 --rows 50 --prompt-rows 100 --seed 3".split(" ");
  const { stdout } = lobscore([...args, "--prompt", bookFile], { cwd });
  assert.match(stdout, /Wrote 4 rollouts of 50 rows from 2 prompts to out\nhawkes: .* redrawn and .* repaired/);
  assert.deepEqual(readdirSync(join(cwd, "out")), ["data_cond", "data_gen", "data_real"]);
  assert.equal(readdirSync(join(cwd, "out/data_gen"))[1], "SIM_2024-03-01_message_real_id_0_gen_id_1.csv");

  const options = { prompt: bookFile, prompts: 2, rollouts: 2, rows: 50, promptRows: 100, seed: 3 };
  const { generated, real } = await generate(join(cwd, "h.json"), options);
  assert.deepEqual((await readAll(join(cwd, "out/data_gen"))).map(rowsOf), generated.map(rowsOf));
  assert.deepEqual((await readAll(join(cwd, "out/data_real"))).map(rowsOf), real.map(rowsOf));
  assert.deepEqual(rowsOf((await readAll(join(cwd, "out/data_cond")))[0]), rowsOf(sliceRows(REAL, 1500, 1600)));
  assert.deepEqual(rowsOf(real[0]), rowsOf(sliceRows(REAL, 1600, 1650)));
  assert.notDeepEqual(generated[0].book, generated[1].book);

  const again = lobscore([...args, "--prompt", bookFile], { cwd });
  assert.equal(again.status, 2);
  assert.match(again.stderr, /exists\. Add --force/);
});

test("force replaces all of an earlier run, and neither other files nor the data being read", async () => {
  const out = scratch();
  await generate(ZI, { prompt: REAL, out, rows: 20, prompts: 3, rollouts: 2 });
  writeFileSync(join(out, "data_gen/notes.txt"), "mine");
  await generate(ZI, { prompt: REAL, out, rows: 20, prompts: 1, force: true });
  assert.equal(readdirSync(join(out, "data_gen")).length, 3);
  assert.equal(readdirSync(join(out, "data_real")).length, 2);
  await refuses(generate(ZI, { prompt: join(out, "data_real"), out, force: true }), /which is being read/);

  const file = join(out, "data_gen/notes.txt");
  await refuses(fit("zi", REAL, { out: file }), /exists\. Add --force/);
  await refuses(generate(ZI, { prompt: REAL, out: file }), /name a folder/);
  assert.equal(readFileSync(file, "utf8"), "mine");
});

test("a LOB-Bench folder gives its own prompts, ids and length, and can take the rollouts itself", async () => {
  const [first, bench, out] = [scratch(), scratch(), scratch()];
  await generate(ZI, { prompt: REAL, out: first, rows: 30, prompts: 2 });
  for (const folder of ["data_cond", "data_real"]) {
    for (const name of readdirSync(join(first, folder))) {
      cpSync(join(first, folder, name), join(bench, folder, name.replace("id_1", "id_77")));
    }
  }
  await generate(ZI, { prompt: join(bench, "data_cond"), out });
  await generate(ZI, { prompt: bench, out: bench });
  assert.deepEqual(readdirSync(join(out, "data_real")), readdirSync(join(bench, "data_real")));
  assert.match(readdirSync(join(bench, "data_gen"))[1], /real_id_77_gen_id_0/);
  const [[prompt], [rollout]] = [await readAll(join(bench, "data_cond")), await readAll(join(bench, "data_gen"))];
  assert.equal(rollout.rows, 30);
  assertClose(rollout.timeNs[0] - prompt.timeNs.at(-1), 5e9, 5e9);
});

test("one long run is one pair, the same on disk as in memory", async () => {
  const out = scratch();
  const options = { prompt: REAL, long: true, rows: 9000 };
  await generate(ZI, { ...options, out });
  assert.equal(readdirSync(out).length, 2);
  assert.deepEqual((await readAll(out)).map(rowsOf), (await generate(ZI, options)).generated.map(rowsOf));
  await refuses(generate(ZI, { ...options, out }), /exists/);
  await refuses(generate(ZI, { ...options, rollouts: 2 }), /one run/);
  await refuses(generate(ZI, { ...options, rows: 1e9 }), /too many to hold in memory/);
});

test("decimal prices and fractional sizes give the same rollouts in their own units", async () => {
  for (const model of MODELS) {
    const run = async (data) => (await generate(await fit(model, data), { prompt: data, prompts: 1 })).generated[0];
    assert.deepEqual((await run(inDecimals(REAL))).messages.price, inDecimals(await run(REAL)).messages.price, model);
  }
  const { generated, notes } = await generate(ZI, { prompt: inDecimals(REAL), prompts: 1 });
  assert.match(notes.join(), /tick is 0.01 and the generator's was 100/);
  assertClose(generated[0].book[0], 100, 1);
});

test("prompts that end in a crossed book are skipped and counted", async () => {
  const crossed = ladder({ bid: 1000, ask: 999 });
  const { prompts, notes } = await generate(ZI, { prompt: [crossed, ladder()], tick: 1 });
  assert.equal(prompts, 1);
  assert.match(notes.join(), /Skipped 1 prompt ending in a crossed/);
  const out = scratch();
  await refuses(generate(ZI, { prompt: crossed, out }), /Every prompt/);
  assert.deepEqual(readdirSync(out), []);
});

test("too little data, books without messages and other unusable input get clear errors", async () => {
  for (const model of MODELS) {
    await refuses(fit(model, sliceRows(REAL, 0, 300)), /Too little data: 299 .* At least \d+/);
    await refuses(fit(model, BOOKS), new RegExp(`books without messages, and ${model} needs`));
  }
  await refuses(fit("zi", { ...REAL, timeNs: REAL.timeNs.map(() => 4e13) }), /same time/);
  await refuses(fit("hawks", REAL), /Did you mean "hawkes"/);
  await refuses(generate(ZI, { prompt: BOOKS }), /books without messages/);
  await refuses(generate(ZI, { prompt: REAL, rows: 0 }), /rows is 0/);
  const folder = scratch();
  await Promise.all([pairIn(folder), pairIn(folder, "OTHER_2024-03-01")]);
  await refuses(fit("zi", folder, { out: join(folder, "zi.json") }), /OTHER and SIM.*--instrument/);
  assert.ok(!existsSync(join(folder, "zi.json")));
});

test("a break in trading and a crossed book slow no model's clock, and the notes say so", async () => {
  // An hour's break before row 2,000, and another hour in a crossed book over rows 4,000 to 4,100.
  const delay = (row) => (row >= 2000 ? 3600e9 : 0) + Math.min(100, Math.max(0, row - 4000)) * 36e9;
  const crossed = (at) => at % 40 === 0 && at >= 4000 * 40 && at < 4100 * 40;
  const timeNs = REAL.timeNs.map((time, row) => time + delay(row));
  const { parameters, notes } = await fit("zi", {
    ...REAL,
    timeNs,
    book: REAL.book.map((v, at) => (crossed(at) ? 100 : v)),
  });
  assertClose(parameters.eventsPerSecond / ZI.parameters.eventsPerSecond, 1, 0.03);
  assert.match(notes.join(" "), /one-sided book: 100\. .*breaks in trading: 1, of 360\d s/);
});

test("decimal prices are written in LOBSTER's unit", async () => {
  const [whole, decimal] = [scratch(), scratch()];
  await generate(ZI, { prompt: REAL, prompts: 1, out: whole });
  const prompt = inDecimals(REAL);
  const { notes } = await generate(await fit("zi", prompt), { prompt, prompts: 1, out: decimal });
  assert.match(notes.join(), /multiplied by 10000/);
  for (const folder of ["data_cond", "data_real", "data_gen"]) {
    const [[expected], [found]] = [await readAll(join(whole, folder)), await readAll(join(decimal, folder))];
    assert.deepEqual(found.messages.price, expected.messages.price);
  }
});

test("a fit keeps to its row limit and says so", async () => {
  const { data, notes } = await fit("zi", REAL, { maxRows: 3000 });
  assert.equal(data.rows, 3000);
  assert.equal((await fit("zi", REAL, { maxRows: 700 })).data.rows, 700);
  assert.match(notes[0], /used 3,000 of 6,000 rows/);
});

test("files of version 1 open, and damaged, newer or foreign ones are refused with the reason", async () => {
  for (const model of MODELS) {
    const file = fileURLToPath(new URL(`fixtures/${model}.v1.json`, import.meta.url));
    assert.equal((await generate(file, { prompt: REAL, prompts: 1 })).generated[0].rows, 500);
  }
  const open = (generator) => generate(generator, { prompt: REAL });
  await refuses(open({ ...ZI, version: 2 }), /format version 2.*Update/);
  await refuses(open({ ...ZI, model: "later" }), /the model "later".*Update/);
  await refuses(open({ ...ZI, parameters: { ...ZI.parameters, actions: [1, 1, 0, 0] } }), /at parameters.actions/);
  await refuses(open(fileURLToPath(import.meta.url)), /is not a fitted generator/);
  await refuses(open("missing.json"), /no file missing.json/);
});

test("baselines are fitted on the first half and prompted from the second, in the data's unit", async () => {
  // The second half runs ten times slower and starts at a known time.
  const turn = REAL.timeNs[3000];
  const data = inDecimals({ ...REAL, timeNs: REAL.timeNs.map((t) => (t < turn ? t : turn + 10 * (t - turn))) });
  const short = Array.from({ length: 20 }, (_, i) => sliceRows(data, 300 * i, 300 * (i + 1)));
  for (const [input, rows] of [[data, 300], [short]]) {
    const { models, notes } = await makeBaselines(await openData(input), { seed: 1, tick: 0.01, rows });
    assert.deepEqual(
      models.map(({ name }) => name),
      MODELS,
    );
    assert.match(notes[0], /3,000 rows of the first half.*20 prompts from the second half by 300 rows/);
    for (const { sequences } of models) {
      assert.ok(sequences.every(({ timeNs, book }) => timeNs[0] > turn && Math.abs(book[0] - 100) < 5));
    }
    assertClose(rateAndMix(models[0].sequences).rate / rateAndMix([sliceRows(REAL, 0, 3000)]).rate, 1, 0.05);
  }
  const baselines = async (input) => makeBaselines(await openData(input), { seed: 1, tick: 100 });
  await refuses(baselines(BOOKS), /books without messages, and --baselines needs/);
  await refuses(baselines(sliceRows(REAL, 0, 3000)), /cannot fit hawkes on the first half.*Too little data/);
});
