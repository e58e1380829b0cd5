// Results for the views to draw, made by the library from the simulated market.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { compare, compareFolder } from "../../dist/api/compare.js";
import { writeLobster } from "../../dist/formats/lobster-writer.js";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { scratch } from "../support/harness.js";

const QUICK = { threads: 1, resamples: 99 };

export function market(variant, seed = 0, sequences = 24) {
  return simulateMarket({ variant, sequences, rows: 300, seed });
}

export function compared(models, options) {
  return compare(market("real"), models, { ...QUICK, ...options });
}

/**
 * The default measures, on models named after their ranks with the worse given first. The two measures that train a
 * network for minutes are filled in.
 */
export async function fullResult() {
  const measured = await compared({ one: market("worse"), other: market("better") });
  const [first, second] = measured.ranking.mind;
  const result = renamed(measured, { [first]: "better", [second]: "worse" });
  result.models.sort((a, b) => b.rank - a.rank);
  for (const model of result.models) {
    model.discriminator = { auc: { value: 0.75, low: 0.7, high: 0.8 }, trainExamples: 300, testExamples: 100 };
    const [real, mixed] = [0.5, 0.4].map((mean) => ({ mean, deviation: 0.01 }));
    model.trend = { seeds: 3, horizons: [10, 50].map((horizon) => ({ horizon, majority: 0.2, real, mixed })) };
  }
  return result;
}

/** Two models on two stocks, with two days each. */
export async function treeResult(options = { only: ["scores"], scores: ["spread", "ask_volume", "ofi"] }) {
  const root = scratch();
  const days = ["AAA", "BBB"].flatMap((stock) => ["2023-01-02", "2023-01-03"].map((date) => ({ stock, date })));
  for (const model of ["worse", "better"]) {
    for (const [seed, { stock, date }] of days.entries()) {
      for (const [side, variant] of Object.entries({ data_real: "real", data_gen: model })) {
        const folder = join(root, model, stock, "2023", side);
        mkdirSync(folder, { recursive: true });
        for (const [i, sequence] of market(variant, seed, 4).entries()) {
          const file = (kind) => join(folder, `${stock}_${date}_${kind}_real_id_${i}.csv`);
          await writeLobster([sequence], { messageFile: file("message"), bookFile: file("orderbook") });
        }
      }
    }
  }
  return compareFolder(root, { ...QUICK, ...options });
}

/** A copy with other names for models, stocks or scores. */
export function renamed(result, names) {
  const swap = (text) => (Object.hasOwn(names, text) ? names[text] : text);
  return JSON.parse(JSON.stringify(result), (key, value) => {
    if (typeof value === "string") return swap(value);
    if (!["scores", "horizon"].includes(key) || typeof value !== "object" || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [swap(name), part]));
  });
}

/** `count` models, each like the first, with every pair's difference. */
export function crowded(result, count) {
  const names = Array.from({ length: count }, (_, i) => `checkpoint-${i + 1}`);
  const [pair] = result.ranking.differences;
  const differences = names.flatMap((better, i) => names.slice(i + 1).map((worse) => ({ ...pair, better, worse })));
  return {
    ...result,
    models: names.map((name, i) => ({ ...result.models[0], name, rank: i + 1 })),
    ranking: { ...result.ranking, mind: names, l1: names, differences },
  };
}
