import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { check } from "../../dist/api/check.js";
import { fit } from "../../dist/api/fit.js";
import { generate } from "../../dist/api/generate.js";
import { listEvents } from "../../dist/generators/events.js";
import { noRepairs } from "../../dist/generators/generator.js";
import { drawGamma, fitGamma } from "../../dist/generators/lobgan/codec.js";
import { readHistory } from "../../dist/generators/lobgan/history.js";
import { adversarialLoss, drawNoise } from "../../dist/generators/lobgan/network.js";
import { CANCEL, carryOut, LIMIT, MARKET, ORDER_WIDTH } from "../../dist/generators/lobgan/orders.js";
import { Trail } from "../../dist/generators/lobgan/states.js";
import { Venue } from "../../dist/generators/venue.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { compile } from "../../dist/nn/compile.js";
import { gradients } from "../../dist/nn/gradients.js";
import { declareParameters } from "../../dist/nn/parameters.js";
import { mean } from "../../dist/stats/describe.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose, scratch } from "../support/harness.js";
import { ladder, sample } from "./support.js";
import { faultsOf } from "./token-support.js";

/** A market whose orders buy 85% of the time when the best bid holds less than the best ask, and otherwise 15%. */
function leaningMarket(rows) {
  const random = new Random(1);
  const venue = new Venue({ prompt: ladder({ ask: 10_004 }), random }, { lot: 1, typical: 100 }, noRepairs(), rows);
  const orders = [];
  while (venue.engine.tape.rows < rows) {
    const buys = random.uniform() < (venue.level(1, 0).size < venue.level(-1, 0).size ? 0.85 : 0.15);
    const type = [MARKET, CANCEL, CANCEL, LIMIT, LIMIT, LIMIT][random.integer(6)];
    const size = 1 + random.integer(99);
    const order = {
      type,
      side: buys ? 1 : -1,
      depth: random.integer(4),
      cancelDepth: random.integer(3),
      oddSize: size,
      isRound: 0,
    };
    venue.advance(0.001 + random.exponential());
    carryOut(venue, order);
    orders.push(order);
  }
  return { market: venue.engine.tape.take(), orders };
}

const { market, orders } = leaningMarket(4000);
const SET = { width: 4, context: 2, batch: 32, unroll: 3, steps: 700, learningRate: 0.05, kindLoss: 0 };
const fitted = await fit("lobgan", market, { set: SET, threads: 1 });
const PROMPTS = [3600, 3800].map((from) => sliceRows(market, from, from + 100));

test("orders are read back from their messages, a sweep as one", () => {
  const { observed } = readHistory(listEvents(market), 1);
  assert.ok(observed.length < market.rows - 100);
  assert.equal(observed.length, orders.length - 1);
  for (const [i, { order }] of observed.slice(0, -1).entries()) {
    const used = ["type", "side", ...[["oddSize"], ["oddSize", "depth"], ["cancelDepth"]][order.type + 1]];
    for (const name of used) assert.equal(order[name] + 0, orders[i + 1][name], name);
  }
});

test("a state has the paper's nine features", () => {
  const trail = new Trail();
  for (let i = 0; i < 300; i++) trail.add(ladder({ bid: 1000 + i }).book, i < 200 ? 1 : 0);
  const { book } = ladder({ bid: 1300, ask: 1303 });
  book[3] = 300;
  const expected = [0.75, 7 / 12, (27 - 1) / 128, (155 - 1) / 256, 400, 1200, 3, 2, 51];
  assert.deepEqual(trail.fork(299).add(book, -1), expected);
  trail.forget();
  assert.deepEqual(trail.add(book, -1), expected);
});

test("the gamma law of waits is recovered from its draws", () => {
  const random = new Random(1);
  const { shape, scale } = fitGamma(Array.from({ length: 20_000 }, () => drawGamma({ shape: 0.4, scale: 3 }, random)));
  assertClose(shape, 0.4, 0.02);
  assertClose(shape * scale, 1.2, 0.05);
});

test("the critic's gradient, penalty included, matches finite differences, and the generator's waits for its turn", async () => {
  const { parameter, tensors, initialWeights } = declareParameters();
  const loss = adversarialLoss(parameter, { width: 2, context: 2, kinds: [1, 2, 3, 4, 5, 6] }, 3);
  const [critic, generator] = gradients(
    loss,
    ["critic.projection.bias", "generator.conv2.bias"].map((name) => tensors.get(name)),
  );
  const program = await compile({ loss, critic, generator });
  const random = new Random(1);
  const normals = (count) => new Float32Array(count).map(() => random.normal());
  const values = {
    ...initialWeights(1),
    ...drawNoise([random, random, random], 2),
    ...{
      states: normals(54),
      reached: normals(54),
      order: normals(3 * ORDER_WIDTH),
      mix: Float32Array.of(0.2, 0.5, 0.9),
      likelihood: Float32Array.of(0, 3, 3),
    },
  };
  const run = (turn, changes) => program.run({ ...values, turn: Float32Array.of(turn), ...changes });
  const slope = async (name, i) => {
    const [up, down] = await Promise.all([0.004, -0.004].map((by) => run(1, { [name]: values[name].with(i, by) })));
    return (up.loss[0] - down.loss[0]) / 0.008;
  };
  const [on, off] = [await run(1), await run(0)];
  for (let i = 0; i < ORDER_WIDTH; i++) assertClose(on.critic[i], await slope("critic.projection.bias", i), 0.02);
  assert.ok(on.generator[0] !== 0 && off.generator[0] === 0);
  assert.deepEqual(off.critic, on.critic);
});

test("the kind's cross-entropy counts the examples that it is told to, on the generator's turns", async () => {
  const { parameter, initialWeights } = declareParameters();
  const program = await compile({
    loss: adversarialLoss(parameter, { width: 2, context: 1, kinds: [1, 1, 2, 4, 4, 8] }, 2),
  });
  const random = new Random(1);
  // A market sell and a cancelled buy, which an untrained generator expects once and eight times in 20.
  const order = new Float32Array(2 * ORDER_WIDTH).with(5, 1).with(-1, 1);
  const states = new Float32Array(18);
  const values = { ...initialWeights(1), ...drawNoise([random, random], 2), states, reached: states, order };
  const loss = async (turn, ...likelihood) => {
    const chosen = { turn: Float32Array.of(turn), likelihood: Float32Array.from(likelihood) };
    return (await program.run({ ...values, ...chosen, mix: new Float32Array(2) })).loss[0];
  };
  const adversarial = await loss(1, 0, 0);
  assertClose((await loss(1, 3, 0)) - adversarial, (3 * Math.log(20)) / 2, 1e-4);
  assertClose((await loss(1, 0, 1)) - adversarial, Math.log(20 / 8) / 2, 1e-4);
  assertClose(await loss(0, 3, 3), adversarial, 1e-6);
});

test("taught by the critic alone, generated orders lean with the imbalance as the data's do", async () => {
  const { sequences } = await sample("lobgan", fitted.parameters, new Array(8).fill(PROMPTS).flat(), 100);
  const seen = sequences.flatMap((each) => {
    const { observed, states } = readHistory(listEvents(each), 1);
    return observed.slice(1).map(({ order }, i) => ({ ...order, imbalance: states[i][0] }));
  });
  const buying = (wanted) =>
    mean(seen.filter(({ imbalance }) => wanted(imbalance)).map(({ side }) => Number(side === 1)));
  assertClose(
    buying((imbalance) => imbalance < 0.4),
    0.85,
    0.15,
  );
  assertClose(
    buying((imbalance) => imbalance > 0.6),
    0.15,
    0.15,
  );
  assertClose(mean(seen.map(({ type }) => Number(type === LIMIT))), 0.5, 0.12);
});

test("a rollout depends on its seed and on its prompt's past, and not on its batch", async () => {
  const first = async (prompts, rows, seed) =>
    sliceRows((await sample("lobgan", fitted.parameters, prompts, rows, seed)).sequences[0], 0, 40);
  const alone = await first([PROMPTS[0]], 40, 1);
  assert.deepEqual(await first([PROMPTS[0], ladder(), PROMPTS[1]], 50, 1), alone);
  assert.notDeepEqual((await first([PROMPTS[0]], 40, 2)).messages.size, alone.messages.size);
  assert.notDeepEqual((await first([sliceRows(PROMPTS[0], 99)], 40, 1)).messages.size, alone.messages.size);
});

test("output passes the strict check, from thin, cheap and off-grid books too", async () => {
  const out = scratch();
  await generate(fitted, { prompt: market, out, prompts: 2, rows: 100 });
  assert.deepEqual(
    (await check(join(out, "data_gen"))).data.flatMap(({ problems, errors }) => [
      ...problems.filter(({ fault }) => fault),
      ...errors,
    ]),
    [],
  );
  const prompts = [
    ladder({ shown: 1, size: 1 }),
    ladder({ bid: 2, shown: 2 }),
    ladder({ bid: 3, levels: 1 }),
    ladder({ bid: 100.3, ask: 100.6, size: 0.25 }),
  ];
  for (const sequence of (await sample("lobgan", fitted.parameters, prompts, 100)).sequences) {
    assert.deepEqual(faultsOf(sequence), []);
    assert.ok(sequence.messages.price.every((price) => price > 0));
  }
  await assert.rejects(fit("lobgan", sliceRows(market, 0, 500)), /Too little data/);
});
