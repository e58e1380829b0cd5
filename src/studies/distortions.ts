import type { Sequence } from "../market/sequence.js";
import type { Random } from "../stats/random.js";
import { jump, randomWalk, trend } from "./distortions/prices.js";
import { deleteRows, reverseTime, shuffleRows } from "./distortions/rows.js";
import { mixSides, permuteDeepBook, smoothSizes, swapLevels } from "./distortions/sizes.js";

export interface DistortionContext {
  /** σ in ticks: see `priceDeviation`. */
  priceDeviation: number;
  /** Equal streams make equal choices at every strength, so that a stronger distortion extends a weaker one. */
  random: Random;
  /** Shift prices by fractions of a tick, as the paper does. By default shifts are rounded to the grid. */
  offGrid?: boolean;
}

/** Distorted copies of blocks of one depth, with prices in ticks. Valid books stay valid, and each keeps its length. */
export type Distort = (blocks: readonly Sequence[], strength: number, context: DistortionContext) => Sequence[];

export interface Distortion {
  name: string;
  apply: Distort;
  /** What the strength is. At 0 nothing changes. */
  meaning: string;
  /** Ascending, from hard to detect to easy. */
  strengths: number[];
  /** Whether it needs a second level. */
  deep?: boolean;
  /** No shipped network may be trained or tuned on it: it stands for the faults that nobody foresaw. */
  heldOut?: boolean;
}

const IN_DEVIATIONS = "ε, in price deviations";

/** The first five are LOB-ID's (Bacalum et al. 2026, arXiv 2608.13082, sections 4.2 and 4.3.2). */
export const DISTORTIONS: readonly Distortion[] = [
  { name: "trend", apply: trend, meaning: IN_DEVIATIONS, strengths: [0.1, 0.3, 1, 3] },
  { name: "random-walk", apply: randomWalk, meaning: IN_DEVIATIONS, strengths: [0.03, 0.1, 0.3, 1] },
  { name: "jump", apply: jump, meaning: IN_DEVIATIONS, strengths: [0.1, 0.3, 1, 3] },
  { name: "row-deletion", apply: deleteRows, meaning: "the share of rows deleted", strengths: [0.2, 0.4, 0.7, 0.9] },
  {
    name: "deep-book",
    apply: permuteDeepBook,
    meaning: "the share of segments permuted",
    strengths: [0.1, 0.25, 0.5, 1],
    deep: true,
  },
  {
    name: "time-reversal",
    apply: reverseTime,
    meaning: "the share of blocks reversed",
    strengths: [0.25, 0.5, 0.75, 1],
  },
  { name: "row-shuffle", apply: shuffleRows, meaning: "the share of rows shuffled", strengths: [0.03, 0.1, 0.3, 1] },
  {
    name: "mixed-sides",
    apply: mixSides,
    meaning: "the share of blocks with bids from another time",
    strengths: [0.25, 0.5, 0.75, 1],
    heldOut: true,
  },
  {
    name: "level-swap",
    apply: swapLevels,
    meaning: "the share of levels whose sizes are swapped",
    strengths: [0.2, 0.4, 0.6, 1],
    deep: true,
    heldOut: true,
  },
  {
    name: "size-smoothing",
    apply: smoothSizes,
    meaning: "the weight of the past",
    strengths: [0.2, 0.5, 0.8, 0.95],
    heldOut: true,
  },
];
