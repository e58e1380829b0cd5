import { openData } from "../../dist/formats/open.js";
import { readWhole } from "../../dist/formats/read.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { Random } from "../../dist/stats/random.js";
import { autoregression, books } from "./books.js";
import { GOOG } from "./harness.js";

/** The share of trials for which `outcome` holds. */
export async function rate(trials, outcome) {
  let count = 0;
  for (let trial = 0; trial < trials; trial++) count += Number(await outcome(trial));
  return count / trials;
}

export async function googSequences({ depth, messages }) {
  const day = await readWhole((await openData(GOOG, { depth })).sources[0]);
  const kept = messages ? day : { rows: day.rows, levels: day.levels, book: day.book };
  return Array.from({ length: Math.floor(day.rows / 500) }, (_, i) => sliceRows(kept, 500 * i, 500 * (i + 1)));
}

export function splitAtRandom(sequences, seed) {
  const shuffled = new Random(seed, "split").shuffle([...sequences]);
  return [shuffled.slice(0, shuffled.length >> 1), shuffled.slice(shuffled.length >> 1)];
}

/** A sticky spread of 1 or 2 ticks, wide half of the time in the real data and Φ(0.5244) = 70% in the generated. */
export function twoSpreads(seed, { sequences, rows }) {
  const random = new Random(seed, "spreads");
  const side = (shift) =>
    Array.from({ length: sequences }, () => {
      const next = autoregression(random, 0.97);
      return books(rows, () => ({ spread: next() + shift > 0 ? 2 : 1 }), 1);
    });
  return { real: side(0), generated: side(0.5244005), truth: { l1: 0.2, ks: 0.2, wasserstein: 0.2 / 0.5 } };
}
