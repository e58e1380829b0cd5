import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { check } from "../../dist/api/check.js";
import { fit } from "../../dist/api/fit.js";
import { generate } from "../../dist/api/generate.js";
import { openBooks } from "../../dist/generators/difflob/books.js";
import { encodeBooks } from "../../dist/generators/difflob/conditions.js";
import { Decoder } from "../../dist/generators/difflob/decoder.js";
import { STEPS, samplingSteps } from "../../dist/generators/difflob/diffusion.js";
import { fitCodec } from "../../dist/generators/difflob/examples.js";
import { depthRegimes, priceRegimes, REGIMES } from "../../dist/generators/difflob/regimes.js";
import { noRepairs } from "../../dist/generators/generator.js";
import { openScales } from "../../dist/generators/learned/scale.js";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { toTicks } from "../../dist/market/ticks.js";
import { correlation, mean } from "../../dist/stats/describe.js";
import { Random } from "../../dist/stats/random.js";
import { scratch } from "../support/harness.js";
import { ladder, sample } from "./support.js";
import { faultsOf } from "./token-support.js";

const LEVELS = 2;
const REAL = toTicks(simulateMarket({ variant: "real", sequences: 1, rows: 3000, seed: 1 })[0], 100, LEVELS);
const LATER = sliceRows(REAL, 2000);
const SET = { width: 8, embedding: 8, blocks: 1, context: 8, samplingSteps: 6, batch: 16, learningRate: 0.02 };
const fitted = await fit("difflob", REAL, { set: SET, steps: 30, threads: 1 });

/** Snapshots whose drift, volatility and size on each side are drawn anew every 12 rows. */
function shiftingMarket(rows) {
  const random = new Random(1);
  const book = [];
  for (let row = 0, bid = 10_000, state; row < rows; row++) {
    if (row % 12 === 0) state = Array.from({ length: 4 }, () => random.normal());
    const [drift, volatility, ...depths] = state;
    bid += Math.round(3 * drift + 2 * Math.exp(0.7 * volatility) * random.normal());
    const size = (side) => Math.ceil(100 * Math.exp(0.5 * depths[side] + 0.1 * random.normal()));
    for (let level = 0; level < LEVELS; level++) book.push(bid + 2 + level, size(0), bid - level, size(1));
  }
  return { rows, levels: LEVELS, book: Float64Array.from(book) };
}

const SHIFTING = shiftingMarket(16_000);
const shifting = await fit("difflob", SHIFTING, { set: { ...SET, controlShare: 0.4 }, steps: 500, threads: 1 });

const refuses = (promise, message) => assert.rejects(promise, { name: "InputError", message });
const run = (options) => generate(fitted, { prompt: LATER, promptRows: 10, rows: 32, ...options });
/** The regimes of a window after each held-out prompt. */
async function regimesOf(regime) {
  const { generated, real, oracle } = await generate(shifting, {
    prompt: sliceRows(SHIFTING, 14_000),
    promptRows: 17,
    rows: 8,
    regime,
  });
  const read = (sequence) => {
    const books = openBooks(sequence, LEVELS);
    return { ...priceRegimes(books, 1, 8), ...depthRegimes(books.at(7)) };
  };
  assert.equal(oracle, regime === "future");
  assert.equal(generated[0].timeNs, undefined);
  return [generated.map(read), real.map(read)];
}

test("real frames decode to the real books, event by event and as snapshots", () => {
  const books = openBooks(
    { ...sliceRows(REAL, 0, 400), book: REAL.book.map((value, at) => (at % 2 ? 100 * Math.ceil(value / 100) : value)) },
    LEVELS,
  );
  const codec = fitCodec([books], LEVELS, 2);
  const decoder = new Decoder(codec, openScales(codec.quantiles));
  const { frames } = encodeBooks(books, decoder.scales, LEVELS);
  const repairs = noRepairs();
  for (let row = 1; row < 398; row++) {
    const frame = frames.subarray(20 * row, 20 * (row + 1));
    assert.deepEqual(decoder.successor(books.at(row - 1), frame, repairs), books.at(row));
    assert.deepEqual(decoder.snapshot(books.at(row - 1), frame), books.at(row));
  }
  assert.equal(repairs.repaired, 0);
});

test("sampling steps fall strictly to 0, and are all the steps when there are as many", () => {
  assert.deepEqual(samplingSteps(STEPS), [...new Array(STEPS).keys()].reverse());
  for (let count = 1; count < STEPS; count++) {
    assert.ok(samplingSteps(count).every((k, i, all) => k < (all[i - 1] ?? STEPS) && (i < count - 1 || k === 0)));
  }
});

test("the control stage improves on the backbone", () => {
  const [backbone, control] = shifting.parameters.training.stages;
  assert.ok(control.heldOutLoss < backbone.heldOutLoss);
});

test("rollouts follow a counterfactual regime, and as an oracle the real one", async () => {
  const [future, real] = await regimesOf("future");
  for (const name of REGIMES) {
    const [[high], [low]] = [await regimesOf(`${name}=high`), await regimesOf(` ${name.toUpperCase()} = Low`)];
    const ahead = mean(high.map((each, i) => Number(each[name] > low[i][name])));
    assert.ok(ahead > 0.75, `${name}: ${ahead}`);
  }
  const following = REGIMES.map((name) => correlation(...[future, real].map((all) => all.map((each) => each[name]))));
  assert.ok(following[0] > 0.7 && mean(following) > 0.3, `${following}`);
});

test("regimes that cannot be followed are refused", async () => {
  await refuses(run({ guidance: 2 }), /Name one with --regime/);
  await refuses(run({ regime: "future", long: true }), /needs the real rows after each prompt/);
  await refuses(run({ regime: "trend" }), /trend=high or trend=low/);
  await refuses(run({ regime: "trend=high,trend=low" }), /twice/);
  await refuses(run({ regime: "volatilty=high" }), /Did you mean "volatility"/);
});

test("a rollout depends on its seed and on its prompt's past, and not on its batch", async () => {
  const prompt = sliceRows(LATER, 0, 50);
  const first = async (prompts, rows, seed) =>
    sliceRows((await sample("difflob", fitted.parameters, prompts, rows, seed)).sequences[0], 0, 20);
  const alone = await first([prompt], 20, 1);
  assert.deepEqual(await first([prompt, LATER], 30, 1), alone);
  assert.notDeepEqual((await first([prompt], 20, 2)).book, alone.book);
  assert.notDeepEqual((await first([sliceRows(prompt, 49)], 20, 1)).timeNs, alone.timeNs);
});

test("output passes the strict check, from thin and off-grid books too", async () => {
  for (const regime of ["history", "null"]) {
    const out = scratch();
    await run({ regime, out, prompts: 2, rows: 50 });
    assert.deepEqual(
      (await check(join(out, "data_gen"))).data.flatMap(({ problems, errors }) => [
        ...problems.filter(({ fault }) => fault),
        ...errors,
      ]),
      [],
    );
  }
  const prompts = [
    { shown: 1, size: 1 },
    { bid: 1, shown: 1 },
    { bid: 100.3, ask: 100.6, size: 0.25 },
  ].map((each) => ladder({ ...each, levels: LEVELS }));
  for (const sequence of (await sample("difflob", fitted.parameters, prompts, 200)).sequences) {
    assert.deepEqual(faultsOf(sequence), []);
    assert.ok(sequence.book.every((value, at) => at % 4 !== 2 || !(value <= 0)));
  }
  await refuses(run({ prompt: ladder() }), /10 levels and difflob was fitted on 2/);
  await refuses(fit("difflob", sliceRows(REAL, 0, 100), { set: SET }), /Too little data: the held-out/);
});

test("a model of a clock makes a book each second from prompts in event time", async () => {
  const quick = { set: { ...SET, controlShare: 0 }, steps: 1, threads: 1 };
  const clocked = await fit("difflob", REAL, { ...quick, clock: 1 });
  const { generated, real } = await generate(clocked, { prompt: LATER, promptRows: 10, rows: 20, prompts: 1 });
  assert.deepEqual(generated[0].timeNs, real[0].timeNs);
  assert.deepEqual(faultsOf(generated[0]), []);
  assert.deepEqual(
    [clocked, fitted].map(({ parameters }) => parameters.codec.eventTime),
    [false, true],
  );
});
