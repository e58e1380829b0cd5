// How often each measure tells distorted blocks from other, real ones.
import { InputError } from "../common/input-error.js";
import type { Sequence } from "../market/sequence.js";
import { orNull } from "../measures/draft.js";
import type { Network } from "../measures/lob-id/network/network-file.js";
import type { DistortionPower, MeasurePower, Power, PowerCurve } from "../result/study.js";
import { evenlySpread } from "../stats/arrays.js";
import { mean } from "../stats/describe.js";
import { Random } from "../stats/random.js";
import { cutBlocks, type Day, requireEnough, type Setting } from "./days.js";
import { priceDeviation } from "./distortions/prices.js";
import type { Distortion } from "./distortions.js";
import { type BlockEmbedder, openBlockEmbedder } from "./embed.js";
import { discriminatorDetector, mindDetector } from "./power/detectors.js";
import { geometricMedian, relativeData, sizeNeeded, TARGET } from "./power/needed.js";
import { statisticsDetector } from "./power/statistics.js";
import { type Detector, detectionRate, LEVEL, type Measured } from "./power/trials.js";

export interface PowerGrid {
  /** A measure without a network is `statistics` or `discriminator`. */
  measures: { name: string; network?: Network }[];
  distortions: readonly Distortion[];
  /** The most blocks to use. */
  blocks: number;
  blockRows: number;
  trials: number;
  permutations: number;
}

/** With fewer blocks a side, too many permutations tie with the data for p ≤ 0.01. */
const SMALLEST_SIZE = 8;
/** A rate near 1% takes more trials to measure than one near 80%, and they are cheap. */
const FALSE_ALARM_FACTOR = 5;
/** The measure that the others are set against. */
const BASE = "published";

/** In blocks a side: doubling, and at last half of all blocks. */
function sizesFor(blocks: number): number[] {
  const sizes: number[] = [];
  for (let size = SMALLEST_SIZE; 2.5 * size <= blocks; size *= 2) sizes.push(size);
  return [...sizes, blocks >> 1];
}

function chooseBlocks(days: readonly Day[], grid: PowerGrid): Sequence[] {
  const instruments = [...new Set(days.map(({ instrument }) => instrument))];
  if (instruments.length > 1) {
    throw new InputError(
      `The power study takes one instrument, and the data has ${instruments.length}, such as ${instruments[0]} and ` +
        `${instruments[1]}. Give one folder or file, or choose with --instrument.`,
    );
  }
  const all = days.flatMap(({ sequences }) => cutBlocks(sequences, grid.blockRows));
  requireEnough(instruments[0], all.length, 4 * SMALLEST_SIZE, `blocks of ${grid.blockRows} rows`);
  return evenlySpread(all, grid.blocks);
}

class Trials {
  readonly sizes: number[];

  constructor(
    readonly grid: PowerGrid,
    blocks: number,
    readonly seed: number,
  ) {
    this.sizes = sizesFor(blocks);
  }

  /** Every measure meets the same samples, so that their differences are not those of luck. */
  rates(measured: Measured | undefined, trials: number): number[] {
    const rates: number[] = [];
    for (const size of this.sizes) {
      if (!measured || 2 * size > measured.blocks || rates.at(-1) === 1) break;
      const random = new Random(this.seed, "power trials", size);
      rates.push(detectionRate(measured, size, { trials, permutations: this.grid.permutations }, random));
    }
    return rates;
  }

  padded(rates: readonly number[]): (number | null)[] {
    return this.sizes.map((_, i) => rates[i] ?? null);
  }

  /** What the smallest sample always detects is not tried at a greater strength. */
  async curve(detector: Detector, distorted: readonly Sequence[], weaker?: PowerCurve): Promise<PowerCurve> {
    if (weaker?.needed && (weaker.rates[0] ?? 1) === 1) return { rates: this.padded([]), needed: weaker.needed };
    const rates = this.rates(await detector.measure(distorted), this.grid.trials);
    const rows = this.sizes.map((size) => size * this.grid.blockRows);
    return { rates: this.padded(rates), needed: sizeNeeded(rows, rates) };
  }
}

function mediansOf(distortions: DistortionPower[], measure: number, told: boolean): MeasurePower["relativeData"] {
  const over = (keep: (distortion: DistortionPower) => boolean): number | null =>
    told ? orNull(geometricMedian(distortions.filter(keep).map((own) => own.relativeData[measure]?.value ?? 1))) : null;
  return { all: over(() => true), heldOut: over(({ heldOut }) => heldOut), others: over(({ heldOut }) => !heldOut) };
}

async function runGrid(
  detectors: Detector[],
  blocks: Sequence[],
  deviation: number,
  trials: Trials,
  { seed, onProgress, notes }: Setting,
): Promise<Pick<Power, "measures" | "distortions">> {
  const { grid } = trials;
  const base = detectors.findIndex(({ name }) => name === BASE);
  const total = grid.distortions.reduce((cells, { strengths }) => cells + strengths.length, 1);
  let done = 0;
  const distortions: DistortionPower[] = [];
  for (const { name, meaning, heldOut = false, strengths, apply } of grid.distortions) {
    const curves: PowerCurve[][] = detectors.map(() => []);
    for (const strength of strengths) {
      onProgress({ stage: "Testing", done: done++, total, detail: `${name} at ${strength}` });
      const random = new Random(seed, "distortion", name);
      const distorted = apply(blocks, strength, { priceDeviation: deviation, random });
      for (const [i, own] of curves.entries()) own.push(await trials.curve(detectors[i], distorted, own.at(-1)));
    }
    const relative = curves.map((own) => (base < 0 ? null : relativeData(own, curves[base])));
    distortions.push({ name, meaning, heldOut, strengths, curves, relativeData: relative });
  }
  onProgress({ stage: "Testing", done, total, detail: "false alarms" });
  const measures: MeasurePower[] = [];
  for (const [i, { name, measure }] of detectors.entries()) {
    const rates = trials.rates(await measure(blocks), FALSE_ALARM_FACTOR * grid.trials);
    if (rates.length === 0) notes.push(`The data is too short for the ${name}, or its books change too rarely.`);
    measures.push({
      name,
      falseAlarms: trials.padded(rates),
      falseAlarmRate: orNull(mean(rates)),
      relativeData: mediansOf(distortions, i, base >= 0 && rates.length > 0),
    });
  }
  return { measures, distortions };
}

export async function power(days: readonly Day[], grid: PowerGrid, setting: Setting): Promise<Power> {
  const { seed, threads } = setting;
  const blocks = chooseBlocks(days, grid);
  const deviation = mean(days.map(({ sequences }) => priceDeviation(sequences))) || 0;
  const trials = new Trials(grid, blocks.length, seed);
  const embedders: BlockEmbedder[] = [];
  try {
    const detectors: Detector[] = [];
    let scores: string[] = [];
    for (const { name, network } of grid.measures) {
      if (network) {
        embedders.unshift(await openBlockEmbedder(network, blocks, threads));
        detectors.push(await mindDetector(name, embedders[0], blocks, seed));
      } else if (name === "discriminator") {
        detectors.push(discriminatorDetector(blocks, seed));
      } else {
        const statistics = await statisticsDetector(blocks, seed);
        scores = statistics.scores;
        detectors.push(statistics);
      }
    }
    return {
      study: "power",
      level: LEVEL,
      target: TARGET,
      trials: grid.trials,
      falseAlarmTrials: FALSE_ALARM_FACTOR * grid.trials,
      permutations: grid.permutations,
      blocks: blocks.length,
      blockRows: grid.blockRows,
      sizes: trials.sizes.map((size) => size * grid.blockRows),
      priceDeviation: deviation,
      scores,
      ...(await runGrid(detectors, blocks, deviation, trials, setting)),
    };
  } finally {
    for (const embedder of embedders) await embedder.release();
  }
}
