import assert from "node:assert/strict";
import { test } from "node:test";
import { compare } from "../../dist/index.js";
import { altered, market } from "../support/books.js";

test("the discriminator's output is one more score, outside the summary, and too little data is skipped", async () => {
  const shape = { sequences: 40, rows: 300 };
  const options = { only: ["scores", "discriminator"], scores: ["spread"], threads: 1 };
  const heavy = altered(market(2, shape), ({ book }) => {
    for (let at = 1; at < book.length; at += 2) book[at] *= 20;
  });
  const [model] = (await compare(market(1, shape), heavy, options)).models;
  assert.ok(model.discriminator.auc.value > 0.8 && model.scores.discriminator.ks.value > 0.5);
  assert.deepEqual(model.summary.scores, ["spread"]);
  const tiny = { sequences: 2, rows: 120 };
  const [short] = (await compare(market(1, tiny), market(2, tiny), { only: ["discriminator", "trend"], threads: 1 }))
    .models;
  assert.deepEqual(
    short.skipped.map(({ what }) => what),
    ["discriminator", "trend"],
  );
});

test("baselines join the ranking without moving the user's scores, and need messages", async () => {
  const shape = { sequences: 40, rows: 500 };
  const [real, mine] = [market(1, shape), market(2, shape)];
  const options = { only: ["scores"], threads: 1, resamples: 99 };
  const { models } = await compare(real, { mine }, { ...options, baselines: true });
  assert.deepEqual(
    models.map(({ name }) => name),
    ["mine", "zi", "cst", "hawkes"],
  );
  assert.equal(models[0].rank, 1);
  assert.deepEqual(models[0].scores, (await compare(real, { mine }, options)).models[0].scores);
  const bare = real.map(({ book }) => ({ books: book, levels: 10 }));
  await assert.rejects(compare(bare, { mine }, { ...options, baselines: true }), /books without messages/);
});
