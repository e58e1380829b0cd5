import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { compare } from "../../dist/api/compare.js";
import { fit } from "../../dist/api/fit.js";
import { generate } from "../../dist/api/generate.js";
import { openData } from "../../dist/formats/open.js";
import { readWhole } from "../../dist/formats/read.js";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { assertClose, GOOG, lobscore, needsShared, SHARED, scratch } from "../support/harness.js";
import { MODELS, rateAndMix } from "./support.js";

const E_MINI = join(SHARED, "data/databento/esh4-glbx-mdp3-20231225.mbo.dbn.zst");

const read = async (path, options) => readWhole((await openData(path, options)).sources[0]);

async function assertHawkesBeatsZi(real) {
  const models = {};
  for (const model of ["zi", "hawkes"]) {
    models[model] = (await generate(await fit(model, real), { prompt: real, prompts: 30 })).generated;
  }
  const options = { only: ["scores"], scores: ["log_inter_arrival_time"], threads: 1 };
  const [zi, hawkes] = (await compare(real, models, options)).models.map(({ scores }) => scores.log_inter_arrival_time);
  for (const distance of ["l1", "wasserstein"]) assert.ok(hawkes[distance].value < zi[distance].value / 2, distance);
}

// The E-mini file begins an hour before trading opens at 23:00.
for (const [name, path, trading] of [
  ["GOOG", GOOG],
  ["E-mini", E_MINI, { from: "23:00" }],
]) {
  test(
    `on ${name}, each model keeps the event rate and mix within 15%, and passes check --strict`,
    needsShared,
    async () => {
      const real = await read(path);
      const expected = rateAndMix([trading ? await read(path, trading) : real]);
      const outs = MODELS.map(() => scratch());
      for (const [i, model] of MODELS.entries()) {
        const fitted = await fit(model, real);
        for (const options of [{}, { long: true, rows: 150_000 }]) {
          const found = rateAndMix((await generate(fitted, { prompt: real, ...options })).generated);
          for (const [what, value] of Object.entries(expected)) {
            assertClose(found[what], value, 0.15 * value, `${what} of ${model}`);
          }
        }
        await generate(fitted, { prompt: real, prompts: 10, out: outs[i] });
      }
      const { status, stdout } = lobscore(["check", "--strict", ...outs.map((out) => join(out, "data_gen"))]);
      assert.equal(status, 0, stdout);
    },
  );
}

test("hawkes beats zi on the inter-arrival times of GOOG", needsShared, async () => {
  await assertHawkesBeatsZi(await read(GOOG));
});

test("hawkes beats zi on the inter-arrival times of the simulated market", async () => {
  await assertHawkesBeatsZi(simulateMarket({ variant: "real", sequences: 1, rows: 30_000, seed: 1 })[0]);
});
