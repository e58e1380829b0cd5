import assert from "node:assert/strict";
import { test } from "node:test";
import { fit } from "../../dist/api/fit.js";
import { rollOut, streamRollout } from "../../dist/generators/roll-out.js";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { Replay } from "../../dist/market/replay.js";
import { joinRows, sliceRows } from "../../dist/market/sequence.js";
import { toTicks } from "../../dist/market/ticks.js";
import { ValidityCheck } from "../../dist/market/validity.js";
import { Random } from "../../dist/stats/random.js";
import { ladder, MODELS, sample } from "./support.js";

const [REAL] = simulateMarket({ variant: "real", sequences: 1, rows: 8000, seed: 1 });
const PROMPT = toTicks(sliceRows(REAL, 1000, 1200), 100);

function problemsOf(sequence) {
  const check = new ValidityCheck();
  check.add({ ...sequence, lead: 0, offset: 0, last: true });
  return check.problems();
}

/** Each row differs from the one before by its message alone, at the prices that both rows can see. */
function assertRowsFollowMessages({ rows, levels, book, messages }) {
  const side = (row, direction) => {
    const at = (l) => (row * levels + l) * 4 + (direction === 1 ? 2 : 0);
    return new Map(Array.from({ length: levels }, (_, l) => [book[at(l)], book[at(l) + 1]]));
  };
  for (let row = 1; row < rows; row++) {
    for (const direction of [1, -1]) {
      const [before, after] = [side(row - 1, direction), side(row, direction)];
      const edges = [before, after].map((sizes) => [...sizes.keys()].at(-1));
      for (const price of [...before.keys(), ...after.keys()]) {
        if (Number.isNaN(price) || edges.some((edge) => (edge - price) * direction > 0)) continue;
        const hit = messages.direction[row] === direction && messages.price[row] === price;
        const change = hit ? messages.size[row] * (messages.type[row] === 1 ? 1 : -1) : 0;
        assert.equal((after.get(price) ?? 0) - (before.get(price) ?? 0), change, `row ${row}`);
      }
    }
  }
}

for (const model of MODELS) {
  const { parameters } = await fit(model, REAL);

  test(`${model} continues its prompt with full, valid books that follow its messages`, async () => {
    const { sequences, repairs } = await sample(model, parameters, [PROMPT], 5000);
    const whole = joinRows([PROMPT, sequences[0]]);
    assert.equal(sequences[0].rows, 5000);
    assert.deepEqual(problemsOf(whole), []);
    assertRowsFollowMessages(whole);
    assert.ok(repairs.events > 4000 && repairs.redrawn < 0.1 * repairs.events);
  });

  test(`${model} cancels the prompt's own orders by their ids, and gives new orders new ones`, async () => {
    const [{ messages }] = (await sample(model, parameters, [PROMPT], 500)).sequences;
    const known = new Set(PROMPT.messages.orderId);
    const ids = (type) => [...messages.orderId].filter((_, row) => messages.type[row] === type);
    assert.ok(ids(3).some((id) => known.has(id)));
    assert.ok(ids(1).every((id) => !known.has(id)));
    assert.equal(new Set(ids(1)).size, ids(1).length);
    assert.equal(new Set(ids(3)).size, ids(3).length);
  });

  test(`${model} keeps both sides and positive prices from a thin, cheap or one-level book`, async () => {
    const prompts = [ladder({ shown: 1, size: 1 }), ladder({ bid: 2, shown: 2 }), ladder({ bid: 3, levels: 1 })];
    const { sequences, repairs } = await sample(model, parameters, prompts, 3000);
    for (const sequence of sequences) {
      assert.deepEqual(
        problemsOf(sequence).filter(({ fault }) => fault),
        [],
      );
      assert.ok(sequence.messages.price.every((price) => price > 0));
    }
    assert.ok(repairs.redrawn > 0);
    // Where the prompt hides nothing, the messages alone give the books.
    const replay = new Replay();
    replay.follow(prompts[0]);
    assert.deepEqual(replay.rebuild(sequences[0].messages, 10), sequences[0].book);
  });

  test(`${model} depends on the seed and the prompt, and not on the batch or the length`, async () => {
    const first = async (prompts, rows, seed) =>
      sliceRows((await sample(model, parameters, prompts, rows, seed)).sequences[0], 0, 300);
    const alone = await first([PROMPT], 300, 1);
    assert.deepEqual(await first([PROMPT, ladder()], 5000, 1), alone);
    assert.notDeepEqual((await first([PROMPT], 300, 2)).book, alone.book);
    assert.notDeepEqual((await first([ladder()], 300, 1)).book, alone.book);
  });
}

test("an asynchronous model of books alone is run in batches, and its prices come back as exact decimals", async () => {
  const batches = [];
  const sampler = {
    async *sample(batch, rows) {
      batches.push(batch.length);
      for (let row = 1; row <= rows; row++) {
        await new Promise(setImmediate);
        yield batch.map(({ prompt }) => ({ ...prompt, book: prompt.book.map((v, i) => (i % 2 ? v : v + row)) }));
      }
    },
  };
  const run = { sampler, tick: 0.1, rows: 2 };
  const request = { prompt: { rows: 1, levels: 1, book: Float64Array.of(0.2, 5, 0.1, 7) }, random: new Random(1) };
  for await (const [, { book, messages }] of rollOut(run, new Array(70).fill(request))) {
    assert.deepEqual([...book], [0.3, 5, 0.2, 7, 0.4, 5, 0.3, 7]);
    assert.equal(messages, undefined);
  }
  const asks = [];
  for await (const { book } of streamRollout(run, request)) asks.push(book[0]);
  assert.deepEqual(asks, [0.3, 0.4]);
  assert.deepEqual(batches, [64, 6, 1]);
});
