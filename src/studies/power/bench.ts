// One thread's part of the power study. What goes in and out is plain data.
import type { Sequence } from "../../market/sequence.js";
import type { Network } from "../../measures/lob-id/network/network-file.js";
import type { PowerCurve } from "../../result/study.js";
import { Random } from "../../stats/random.js";
import { DISTORTIONS } from "../distortions.js";
import { type BlockEmbedder, openBlockEmbedder } from "../embed.js";
import { discriminatorDetector, mindDetector } from "./detectors.js";
import { sizeNeeded } from "./needed.js";
import { statisticsDetector } from "./statistics.js";
import { type Detector, detectionRate, type Measured } from "./trials.js";

export interface Setup {
  blocks: Sequence[];
  /** In blocks a side. */
  sizes: number[];
  /** A measure without a network is `statistics` or `discriminator`. */
  measures: { name: string; network?: Network }[];
  priceDeviation: number;
  permutations: number;
  seed: number;
}

/** One measure against one distortion, by its name; without one, against undistorted blocks. */
export interface Task {
  measure: number;
  distortion?: string;
  strengths: number[];
  trials: number;
}

export interface Outcome {
  /** By strength. */
  curves: PowerCurve[];
  /** The scores behind the measure, if it has any. */
  scores: string[];
}

/** Runs one task at a time. Each measure sees the real blocks once, when it is first needed. */
export class Bench {
  readonly #detectors: Detector[] = [];
  readonly #embedders: BlockEmbedder[] = [];

  constructor(readonly setup: Setup) {}

  async run({ measure, distortion, strengths, trials }: Task): Promise<Outcome> {
    const { blocks, sizes, priceDeviation, seed } = this.setup;
    this.#detectors[measure] ??= await this.#open(this.setup.measures[measure]);
    const detector = this.#detectors[measure];
    const apply = DISTORTIONS.find(({ name }) => name === distortion)?.apply;
    const rows = sizes.map((size) => size * blocks[0].rows);
    const curves: PowerCurve[] = [];
    let rates: number[] = [];
    for (const strength of strengths) {
      // What the smallest sample always detects is not tried at a greater strength.
      const settled = rates[0] === 1;
      if (!settled) {
        const random = new Random(seed, "distortion", distortion ?? "");
        const distorted = apply?.(blocks, strength, { priceDeviation, random }) ?? blocks;
        rates = this.#rates(await detector.measure(distorted), trials);
      }
      curves.push({
        rates: sizes.map((_, i) => (settled ? null : (rates[i] ?? null))),
        needed: sizeNeeded(rows, rates),
      });
    }
    return { curves, scores: detector.scores ?? [] };
  }

  async release(): Promise<void> {
    for (const embedder of this.#embedders) await embedder.release();
  }

  async #open({ name, network }: Setup["measures"][number]): Promise<Detector> {
    const { blocks, seed } = this.setup;
    if (!network) return name === "statistics" ? statisticsDetector(blocks, seed) : discriminatorDetector(blocks, seed);
    this.#embedders.unshift(await openBlockEmbedder(network, blocks, 1));
    return mindDetector(this.#embedders[0], blocks, seed);
  }

  /** Every measure meets the same samples, so that their differences are not those of luck. */
  #rates(measured: Measured | undefined, trials: number): number[] {
    const { sizes, permutations, seed } = this.setup;
    const rates: number[] = [];
    for (const size of sizes) {
      if (!measured || 2 * size > measured.blocks || rates.at(-1) === 1) break;
      rates.push(detectionRate(measured, size, { trials, permutations }, new Random(seed, "power trials", size)));
    }
    return rates;
  }
}
