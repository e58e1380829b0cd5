import { noRepairs } from "../../dist/generators/generator.js";
import { loadModel } from "../../dist/generators/models.js";
import { rollOut } from "../../dist/generators/roll-out.js";
import { allocateMessages } from "../../dist/market/sequence.js";
import { Random } from "../../dist/stats/random.js";

export const MODELS = ["zi", "cst", "hawkes"];

/** One row in ticks: `shown` of `levels` levels a side, one tick apart from `bid` and `ask` outward. */
export function ladder({ bid = 10_000, ask = bid + 1, size = 100, levels = 10, shown = levels } = {}) {
  const level = (_, l) => (l < shown ? [ask + l, size, bid - l, size] : [Number.NaN, 0, Number.NaN, 0]);
  const book = Float64Array.from(Array.from({ length: levels }, level).flat());
  return { rows: 1, levels, book, timeNs: Float64Array.of(34_200e9), messages: allocateMessages(1) };
}

/** One rollout of each prompt, and the repairs that they needed. */
export async function sample(model, parameters, prompts, rows, seed = 1) {
  const generator = await loadModel(model);
  const run = {
    sampler: await generator.open(generator.schema.parse(parameters)),
    tick: 1,
    rows,
    repairs: noRepairs(),
  };
  const requests = prompts.map((prompt, i) => ({ prompt, random: new Random(seed, i) }));
  const sequences = [];
  for await (const [, sequence] of rollOut(run, requests)) sequences.push(sequence);
  return { sequences, repairs: run.repairs };
}

/** Rows a second, and the shares of limit orders, cancels and executions among all rows. */
export function rateAndMix(sequences) {
  const counts = new Array(8).fill(0);
  let [rows, seconds] = [0, 0];
  for (const sequence of sequences) {
    for (const type of sequence.messages.type) counts[type]++;
    rows += sequence.rows;
    seconds += (sequence.timeNs.at(-1) - sequence.timeNs[0]) / 1e9;
  }
  const [, limit, partial, deletion, execution] = counts.map((count) => count / rows);
  return { rate: rows / seconds, limit, cancel: partial + deletion, execution };
}
