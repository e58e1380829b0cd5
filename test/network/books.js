import { deepLob } from "../../dist/measures/lob-id/network/deeplob.js";
import { declareParameters } from "../../dist/nn/parameters.js";
import { input } from "../../dist/nn/tensor.js";
import { Random } from "../../dist/stats/random.js";

/** Books in ticks. The mid drifts up or down in long spells, and the heavier side of the book tells which. */
export function trendingBooks(rows, { levels = 10, seed = 1, price = 10_000 } = {}) {
  const random = new Random(seed, "books");
  const book = new Float64Array(rows * levels * 4);
  for (let row = 0, bid = price, at = 0; row < rows; row++) {
    const drift = [1, 0, -1, 1, -1, 0][Math.floor(row / 500) % 6];
    if (random.uniform() < 0.3) bid += drift || 2 * random.integer(2) - 1;
    for (let level = 0; level < levels; level++, at += 4) {
      const size = (lean) => 100 + 60 * lean + random.integer(50);
      book.set([bid + 1 + 2 * level, size(-drift), bid - 2 * level, size(drift)], at);
    }
  }
  return { rows, levels, book };
}

export function sequenceOf(rows) {
  return { rows: rows.length, levels: rows[0].length / 4, book: Float64Array.from(rows.flat()) };
}

/** Random weights, with biases too, so that padding differs from a row of zero features. */
export function untrainedNetwork(protocol) {
  const { parameter, initialWeights } = declareParameters();
  const biased = (name, shape, start) =>
    parameter(name, shape, (random, i) => start(random, i) + 0.1 * random.normal());
  deepLob(biased, input("features", [1, 100, 40]));
  return { name: "untrained", protocol, weights: initialWeights(1) };
}
