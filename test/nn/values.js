import assert from "node:assert/strict";
import { sizeOf } from "../../dist/nn/tensor.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose } from "../support/harness.js";

/** Seeded values in (−0.3, 0.3) for each input. */
export function randomValues(inputs) {
  const random = new Random(1);
  const draw = (shape) => new Float32Array(sizeOf(shape)).map(() => 0.6 * random.uniform() - 0.3);
  return Object.fromEntries(inputs.map(({ name, shape }) => [name, draw(shape)]));
}

/** The tolerance is a share of each array's largest entry. */
export function assertSameValues(actual, expected, tolerance, label = "") {
  for (const [name, values] of Object.entries(expected)) {
    assert.equal(actual[name].length, values.length, `${label} ${name}`);
    const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    for (const [i, value] of values.entries())
      assertClose(actual[name][i], value, tolerance * largest, `${label} ${name}`);
  }
}
