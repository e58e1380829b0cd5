import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fit } from "../../dist/api/fit.js";
import { generate } from "../../dist/api/generate.js";
import { readFitted } from "../../dist/api/generators/fitted-file.js";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { Replay } from "../../dist/market/replay.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { toTicks } from "../../dist/market/ticks.js";
import { ValidityCheck } from "../../dist/market/validity.js";
import { declareParameters } from "../../dist/nn/parameters.js";
import { Random } from "../../dist/stats/random.js";
import { lobscore, ROOT, scratch } from "../support/harness.js";
import { ladder, sample } from "./support.js";

export const [REAL] = simulateMarket({ variant: "real", sequences: 1, rows: 3000, seed: 1 });
export const IN_TICKS = toTicks(REAL, 100);
const PROMPTS = [1000, 2000].map((from) => sliceRows(IN_TICKS, from, from + 100));

/** Starting weights with noise added, so that no layer that starts at zero hides a fault. */
export function noisyWeights(build) {
  const { parameter, initialWeights } = declareParameters();
  build(parameter);
  const random = new Random(1);
  const entries = Object.entries(initialWeights(0));
  return Object.fromEntries(entries.map(([name, values]) => [name, values.map((x) => x + 0.3 * random.normal())]));
}

export function faultsOf(sequence) {
  const check = new ValidityCheck();
  check.add({ ...sequence, lead: 0, offset: 0, last: true });
  return check.problems().filter(({ fault }) => fault);
}

/** Where each stored file's rollout of 12 rows ended when the file was made. */
const STORED_END_NS = { lobs5: 34200833509312, rwkv4: 34200470316006, rwkv6: 34203823169141 };

/** What every token model must do. Returns the parameters that it fitted. */
export async function testTokenModel(model, set) {
  const folder = scratch();
  const file = join(folder, "fitted.safetensors");
  const { parameters, notes } = await fit(model, REAL, { set, threads: 1, out: file });

  test(`${model} beats a per-field frequency model on held-out data, and says so`, () => {
    assert.ok(parameters.training.stages[0].heldOutLoss < parameters.codec.frequencyLoss - 0.3);
    assert.match(
      notes.at(-1),
      /^Held-out loss: [\d.]+ nats a message, against [\d.]+ for a per-field frequency model\.$/,
    );
  });

  test(`${model}'s file generates data that passes check --strict`, async () => {
    const out = join(folder, "out");
    const { repairs } = await generate(file, { prompt: REAL, out, prompts: 3, promptRows: 50, rows: 40 });
    assert.equal(repairs.events, 120);
    assert.equal(lobscore(["check", "--strict", join(out, "data_gen")]).status, 0);
  });

  test(`${model} depends on the seed and the prompt, and not on the batch or the length`, async () => {
    const first = async (prompts, rows, seed) =>
      sliceRows((await sample(model, parameters, prompts, rows, seed)).sequences[0], 0, 20);
    const alone = await first([PROMPTS[0]], 20, 1);
    assert.deepEqual(await first([PROMPTS[0], ladder(), PROMPTS[1]], 25, 1), alone);
    assert.notDeepEqual((await first([PROMPTS[0]], 20, 2)).messages.size, alone.messages.size);
    // The same last book and draws, so only what the network has read differs.
    const hurried = {
      ...PROMPTS[0],
      timeNs: PROMPTS[0].timeNs.map((_, row, all) => all.at(-1) - all.length + row + 1),
    };
    const times = async (prompt) =>
      (await sample(model, parameters, new Array(32).fill(prompt), 3)).sequences.map(({ timeNs }) => timeNs);
    assert.notDeepEqual(await times(hurried), await times(PROMPTS[0]));
  });

  test(`${model} keeps thin, cheap, wide and off-grid books valid, and counts its redraws`, async () => {
    const prompts = [
      ladder({ shown: 1, size: 1 }),
      ladder({ bid: 2, shown: 2 }),
      ladder({ bid: 3, levels: 1 }),
      ladder({ ask: 15_000 }),
      ladder({ bid: 100.3, ask: 100.6, size: 0.25 }),
    ];
    const { sequences, repairs } = await sample(model, parameters, prompts, 100);
    for (const sequence of sequences) {
      assert.deepEqual(faultsOf(sequence), []);
      assert.ok(
        sequence.messages.price.every((price) => price > 0) && sequence.messages.size.every((size) => size > 0),
      );
    }
    assert.equal(repairs.events, 500);
    assert.ok(repairs.redrawn > 0);
    // Where the prompt hides nothing, the messages alone give the books.
    const replay = new Replay();
    replay.follow(prompts[0]);
    assert.deepEqual(replay.rebuild(sequences[0].messages, 10), sequences[0].book);
  });

  test(`a ${model} file of format 1 still gives the rollout that it gave`, async () => {
    const stored = await readFitted(join(ROOT, `test/generators/fixtures/${model}.v1.safetensors`));
    const [rollout] = (await sample(model, stored.parameters, [ladder({ ask: 10_004 })], 12)).sequences;
    assert.equal(rollout.timeNs.at(-1), STORED_END_NS[model]);
  });

  return parameters;
}
