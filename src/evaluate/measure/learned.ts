import type { Dataset, Source } from "../../formats/dataset.js";
import { readSource } from "../../formats/read.js";
import { joinRows, type Sequence, sliceRows } from "../../market/sequence.js";
import { toTicks } from "../../market/ticks.js";
import { discriminate } from "../../measures/discriminator/discriminate.js";
import type { Rollout } from "../../measures/held-out/pieces.js";
import { trendTest } from "../../measures/trend/trend-test.js";
import { evenlySpread } from "../../stats/arrays.js";
import { mean } from "../../stats/describe.js";
import { selectBlocks } from "../../stats/resampling/selection.js";
import { type Table, TableBuilder } from "../../stats/table.js";
import type { Measurement, Pairing } from "./pairing.js";
import { methodFor } from "./scores.js";

/** The rows of a side that are held in memory: 160 MB of books. */
const MOST_ROWS = 500_000;
const MOST_LEVELS = 10;

/** Where a side's rows can be read again. */
export interface RowSource {
  dataset: Dataset;
  lengths: number[];
  /** In its own price unit. */
  tick: number;
}

function spreadWithin(sources: Source[], { lengths }: RowSource): Source[] {
  return evenlySpread(sources, Math.ceil(MOST_ROWS / mean(lengths)));
}

/** The first rows of each source, up to twice an equal share of what is left of the allowance. */
async function readRollouts(sources: Source[], tick: number, levels: number): Promise<Rollout[]> {
  const rollouts: Rollout[] = [];
  let left = MOST_ROWS;
  for (const [index, source] of sources.entries()) {
    const pieces: Sequence[] = [];
    let room = Math.ceil(Math.min(left, (2 * left) / (sources.length - index)));
    for await (const piece of readSource(source)) {
      if (room <= 0) break;
      const rows = Math.min(room, piece.rows);
      pieces.push(toTicks(sliceRows(piece, 0, rows), tick, levels));
      room -= rows;
      left -= rows;
    }
    if (pieces.length > 0) rollouts.push({ sequence: joinRows(pieces), prompt: source.prompt });
  }
  return rollouts;
}

function tableOf(blocks: Float64Array[]): Table[] {
  const builder = new TableBuilder();
  for (const values of blocks) {
    builder.add(values, 0, values.length);
    builder.closeSegment();
  }
  return [builder.finish()];
}

/** Adds the measures that train a network. They need rows, so they read a bounded sample of both sides again. */
export async function measureLearned(
  { job, recipe, plan }: Pairing,
  realRows: RowSource,
  generatedRows: RowSource,
  model: Measurement,
): Promise<void> {
  const realSources = spreadWithin(realRows.dataset.sources, realRows);
  const prompts = new Set(realSources.flatMap(({ prompt }) => prompt ?? []));
  const all = generatedRows.dataset.sources;
  const paired = all.filter(({ prompt }) => prompt !== undefined && prompts.has(prompt));
  const thinned = realSources.length < realRows.dataset.sources.length && paired.length > 0;
  const levels = Math.min(recipe.levels, MOST_LEVELS);
  const real = await readRollouts(realSources, realRows.tick, levels);
  const generated = await readRollouts(spreadWithin(thinned ? paired : all, generatedRows), generatedRows.tick, levels);

  if (job.measures.includes("discriminator")) {
    const outcome = await discriminate(real, generated, job);
    if ("why" in outcome) {
      model.skipped.push({ what: "discriminator", why: outcome.why });
    } else {
      model.discriminator = outcome.result;
      const sides = [outcome.outputs.real, outcome.outputs.generated];
      const [realBlocks, generatedBlocks] = sides.map((blocks) =>
        blocks.flatMap(({ length }, index) => (length > 0 ? { size: length, pair: String(index) } : [])),
      );
      const [realTable, generatedTable] = sides.map((blocks) => tableOf(blocks.filter(({ length }) => length > 0)));
      const { whole } = await job.runner.run("score", {
        tables: [realTable, generatedTable],
        whole: selectBlocks(plan(realBlocks, generatedBlocks, "discriminator")),
        runs: [],
        cuttings: [],
        method: methodFor(job),
      });
      if (whole) model.scores.discriminator = { unit: "log odds of real", ...whole };
    }
  }
  if (job.measures.includes("trend")) {
    const outcome = await trendTest(real, generated, job);
    if ("why" in outcome) model.skipped.push({ what: "trend", why: outcome.why });
    else model.trend = outcome;
  }
}
