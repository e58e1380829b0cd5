import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertClose, lobscore, needsShared, SHARED, scratch } from "../support/harness.js";
import { CASES, writeBenchFolder } from "../support/reference-cases.js";

const assertRelative = (actual, expected, label) =>
  assertClose(actual, expected, Math.max(1e-6 * Math.abs(expected), 1e-12), label);

for (const [name, cuts] of Object.entries(CASES)) {
  test(`the published protocol gives the reference LOB-Bench's values on ${name}`, needsShared, async (t) => {
    const reference = JSON.parse(readFileSync(join(SHARED, `reference/${name}.json`), "utf8"));
    const folder = writeBenchFolder(scratch(), cuts);
    const run = lobscore([
      "compare",
      folder,
      "--protocol",
      "published",
      "--only",
      "scores,horizon,impact",
      "--json",
      "-",
    ]);
    assert.equal(run.status, 0, run.stderr);
    const [model] = JSON.parse(run.stdout).models;

    await t.test("scores", () => {
      assert.deepEqual(Object.keys(model.scores), Object.keys(reference.scores));
      for (const [score, expected] of Object.entries(reference.scores)) {
        const actual = model.scores[score];
        for (const side of ["real", "generated"]) {
          assert.equal(actual[side].n, expected[side].n, `${score} ${side} n`);
          assertRelative(actual[side].mean, expected[side].mean, `${score} ${side} mean`);
        }
        assertClose(actual.l1.value, expected.l1, 1e-9, `${score} L1`);
        assertRelative(actual.wasserstein.value, expected.wasserstein, `${score} Wasserstein`);
      }
    });

    await t.test("summaries", () => {
      assert.equal(model.summary.count, 21);
      for (const [distance, averages] of Object.entries(reference.summary)) {
        for (const [average, expected] of Object.entries(averages)) {
          assertRelative(model.summary[distance][average].value, expected, `${distance} ${average}`);
        }
      }
    });

    await t.test("drift", () => {
      for (const [score, values] of Object.entries(reference.horizonL1)) {
        assert.equal(model.horizon[score].length, values.length);
        for (const [run, value] of values.entries())
          assertClose(model.horizon[score][run].l1.value, value, 1e-9, score);
      }
    });

    await t.test("impact", () => {
      const { lags, curves, meanOfSummedDifferences } = reference.impact;
      for (const [event, sides] of Object.entries(curves)) {
        for (const side of ["real", "generated"]) {
          for (const [index, lag] of lags.entries()) {
            const actual = model.impact.curves[event][side][model.impact.lags.indexOf(lag)];
            assertRelative(actual, sides[side][index], `${event} ${side} at lag ${lag}`);
          }
        }
      }
      assertRelative(model.impact.distance.value, meanOfSummedDifferences, "ΔR");
    });
  });
}
