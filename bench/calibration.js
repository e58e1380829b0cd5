// How often p ≤ 0.05 between samples of one market, and how often an interval covers a known distance.
// Usage: node bench/calibration.js [TRIALS]. It takes some minutes.
import { compare } from "../dist/index.js";
import { Random } from "../dist/stats/random.js";
import { autoregression, books, market } from "../test/support/books.js";
import { googSequences, splitAtRandom } from "../test/support/calibration.js";

const trials = Number(process.argv[2] ?? 200);

async function measure(real, generated, seed) {
  const options = { only: ["scores", "lob-id"], scores: ["spread"], threads: 1, seed };
  const [{ scores, lobId }] = (await compare(real, generated, options)).models;
  return { L1: scores.spread.l1, Wasserstein: scores.spread.wasserstein, KS: scores.spread.ks, MIND: lobId.mind };
}

async function row(title, trial, outcome) {
  const counts = {};
  for (let seed = 0; seed < trials; seed++) {
    for (const [name, estimate] of Object.entries(await trial(seed))) {
      counts[name] = (counts[name] ?? 0) + Number(outcome(estimate, name));
    }
  }
  const rates = Object.entries(counts).map(([name, count]) => `${name} ${((100 * count) / trials).toFixed(1)}%`);
  console.log(`${title}: ${rates.join(", ")}`);
}

const alarm = ({ pValue }) => pValue <= 0.05;

const goog = await googSequences({ depth: 10, messages: false });
await row("p ≤ 0.05, random splits of GOOG", (seed) => measure(...splitAtRandom(goog, seed), seed), alarm);

/** Spread and sizes follow AR(1) processes with a memory of 200 rows. */
function longFile(seed, side) {
  const random = new Random(seed, side);
  const [spread, ask, bid] = [0, 1, 2].map(() => autoregression(random, 0.995));
  const size = (next) => Math.ceil(100 * Math.exp(next()));
  return books(
    30_000,
    () => ({ spread: Math.max(1, Math.round(5 + spread())), askSize: size(ask), bidSize: size(bid) }),
    10,
  );
}
await row("p ≤ 0.05, two long files", (seed) => measure(longFile(seed, "a"), longFile(seed, "b"), seed), alarm);

// The truth is taken from samples 50 times as large. One seed keeps MIND's directions the same throughout.
const pair = (seed, sequences) => ["real", "better"].map((variant) => market(seed, { variant, sequences, rows: 500 }));
const truth = await measure(...pair(-1, 3000), 0);
const covers = ({ low, high }, name) => low <= truth[name].value && truth[name].value <= high;
await row("99% intervals that cover", (seed) => measure(...pair(seed, 60), 0), covers);
