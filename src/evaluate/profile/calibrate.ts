import { InputError } from "../../common/input-error.js";
import { figure, listed } from "../../common/words.js";
import type { Dataset } from "../../formats/dataset.js";
import { midPrice, type Sequence } from "../../market/sequence.js";
import { inferTick, requireTick, toTicks } from "../../market/ticks.js";
import { evenlySpread } from "../../stats/arrays.js";
import { median } from "../../stats/describe.js";
import type { Job } from "../job.js";
import { instrumentsOf, type Stored } from "../stored/stored.js";
import { ENOUGH_BLOCKS } from "./blocks.js";
import type { EmbeddingRecipe } from "./embedding.js";

/** A data set after a bounded first look: at all its sequences if it has too few to be blocks, otherwise at some. */
export interface Surveyed {
  dataset: Dataset;
  /** The lengths of the sequences looked at. */
  lengths: number[];
  samples: Sequence[];
  levels: number;
  hasMessages: boolean;
}

/** What all sides of a comparison are measured with. It comes from the real side, but for the depth that all share. */
export interface Calibration {
  tick: number;
  /** A typical price, by which another unit is recognised; null if no book has a mid above 0. */
  priceLevel: number | null;
  levels: number;
  embedding?: EmbeddingRecipe;
}

const SURVEYED_SEQUENCES = 16;
const SURVEYED_ROWS = 262_144;
const SAMPLE_ROWS = 4096;

export async function survey(job: Job, dataset: Dataset): Promise<Surveyed> {
  const all = dataset.sources;
  const sources = all.length < ENOUGH_BLOCKS ? all : evenlySpread(all, SURVEYED_SEQUENCES);
  const readRows = Math.ceil(SURVEYED_ROWS / sources.length);
  const sampleRows = Math.ceil(SAMPLE_ROWS / sources.length);
  let surveys = await job.runner.run("survey", { sources, readRows, sampleRows });
  if (surveys.every(({ rows }) => rows === 0) && sources.length < all.length) {
    // A time range can leave most sequences empty.
    surveys = await job.runner.run("survey", { sources: all, readRows, sampleRows });
  }
  const samples = surveys.flatMap(({ sample }) => sample ?? []);
  if (samples.length === 0) {
    const ranged = job.options.from !== undefined || job.options.until !== undefined;
    const hint = ranged ? " in the range of --from and --until. lobscore check shows its time span" : " to compare";
    throw new InputError(`${dataset.name} has no rows${hint}.`);
  }
  return {
    dataset,
    lengths: surveys.map(({ rows }) => rows),
    samples,
    levels: samples.reduce((levels, sample) => Math.min(levels, sample.levels), Number.POSITIVE_INFINITY),
    hasMessages: surveys.some(({ hasMessages }) => hasMessages),
  };
}

export function tickOf(job: Job, real: Surveyed): number {
  return requireTick(job.options.tick ?? inferTick(real.samples), real.dataset.name);
}

/** One tick and one normalisation suit one instrument. */
export function refusePool(job: Job, name: string, instruments: readonly string[]): void {
  if (instruments.length < 2 || job.options.pool) return;
  throw new InputError(
    `${name} holds ${listed(instruments, 5)}, and each needs a tick and a normalisation of its own. ` +
      "Choose one with --instrument, or add --pool to measure them as one market.",
  );
}

/** A stored profile brings its calibration with it; the network is always the one in use now. */
export async function calibrate(job: Job, real: Surveyed | Stored, levels: number): Promise<Calibration> {
  if ("dataset" in real) refusePool(job, real.dataset.name, instrumentsOf(real.dataset));
  const prices =
    "dataset" in real
      ? { tick: tickOf(job, real), priceLevel: priceLevelOf(real) || null }
      : { tick: job.options.tick ?? real.recipe.tick, priceLevel: real.recipe.priceLevel };
  if (!job.measures.includes("lob-id")) return { ...prices, levels };
  const { planEmbedding } = await import("./embedding.js");
  const file = job.options.embedding;
  const sample = "dataset" in real ? real.samples.map((sequence) => toTicks(sequence, prices.tick, levels)) : [];
  const planned = await planEmbedding(file ? { file } : { protocol: job.protocol }, sample, levels);
  const normalisation = ("recipe" in real && real.recipe.embedding?.normalisation) || planned.normalisation;
  return { ...prices, levels, embedding: { ...planned, normalisation } };
}

/** The median of the first mids: where a rollout starts tells its unit, wherever it strays later. */
function priceLevelOf({ samples }: Surveyed): number {
  const firstMids = samples.flatMap((sample) => {
    for (let row = 0; row < sample.rows; row++) if (midPrice(sample, row) > 0) return midPrice(sample, row);
    return [];
  });
  return median(firstMids);
}

/** Two instruments in one unit may differ in price by this factor before it needs explaining. */
const PLAUSIBLE_RATIO = 30;

/** What the other side's prices must be multiplied by to be in the real side's unit. */
export function priceScale({ tick, priceLevel }: Calibration, other: Surveyed): number {
  const ratio = (priceLevel ?? Number.NaN) / priceLevelOf(other);
  const near = (factor: number, slack: number): boolean => ratio / factor < slack && factor / ratio < slack;
  if (Number.isNaN(ratio) || near(1, 3)) return 1;
  const tickRatio = tick / (inferTick(other.samples) ?? Number.NaN);
  const power = 10 ** Math.round(Math.log10(tickRatio));
  // Ticks that differ by a power of ten settle it: the same tick is the same unit, however dear the instrument.
  if (Math.abs(tickRatio / power - 1) < 1e-6 && (power === 1 || near(power, PLAUSIBLE_RATIO))) {
    if (power === 1 || near(power, 3) || !near(1, PLAUSIBLE_RATIO)) return power;
  }
  const usual = [100, 1e4, 0.01, 1e-4].find((factor) => near(factor, 3));
  if (usual !== undefined || near(1, PLAUSIBLE_RATIO)) return usual ?? 1;
  throw new InputError(
    `Prices are near ${figure(priceLevel)} in the real data but near ${figure(priceLevelOf(other))} in ${other.dataset.name}, ` +
      "which fits no usual change of unit. Give the factor for the generated prices with --price-scale, 1 if there is none.",
  );
}
