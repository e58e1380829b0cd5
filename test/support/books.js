import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { simulateMarket } from "../../dist/generators/simulated-market.js";

/** Books alone, from a function that gives each row's `{ spread, askSize, bidSize, bid }` in ticks of 100. */
export function books(rows, rowAt, levels = 2) {
  const values = new Float64Array(rows * levels * 4);
  for (let row = 0; row < rows; row++) {
    const { bid = 10_000, spread = 1, askSize = 100, bidSize = 100 } = rowAt(row);
    for (let level = 0; level < levels; level++) {
      values.set([(bid + spread + level) * 100, askSize, (bid - level) * 100, bidSize], (row * levels + level) * 4);
    }
  }
  return { books: values, levels };
}

export function market(seed, { variant = "real", sequences = 24, rows = 300 } = {}) {
  return simulateMarket({ variant, sequences, rows, seed });
}

/** Copies of the sequences, each handed to `change`. */
export function altered(sequences, change) {
  return sequences.map((sequence, index) => {
    const copy = structuredClone(sequence);
    return change(copy, index) ?? copy;
  });
}

/** Applies `change` to every price of a sequence, in place. */
export function mapPrices(sequence, change) {
  for (let at = 0; at < sequence.book.length; at += 2) sequence.book[at] = change(sequence.book[at]);
  if (sequence.messages) sequence.messages.price = sequence.messages.price.map(change);
}

/** A stationary Gaussian AR(1) process of variance 1, as a function that gives its next value. */
export function autoregression(random, correlation) {
  let state = random.normal();
  return () => {
    state = correlation * state + Math.sqrt(1 - correlation ** 2) * random.normal();
    return state;
  };
}

/** Ten-level books as LOB-Bench names them, with their prices multiplied by `scale`. */
export function writeInstrument(folder, instrument, sequences, scale = 1) {
  mkdirSync(folder, { recursive: true });
  for (const [id, { book, rows }] of sequences.entries()) {
    const scaled = book.map((value, at) => (at % 2 === 0 ? value * scale : value));
    const lines = Array.from({ length: rows }, (_, row) => `${scaled.subarray(40 * row, 40 * (row + 1)).join()}\n`);
    writeFileSync(join(folder, `${instrument}_2023-01-03_orderbook_real_id_${id}.csv`), lines.join(""));
  }
}
