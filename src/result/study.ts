// The result of a study: plain JSON, of which every view is a function. What cannot be known is null.
import type { Estimate, Protocol } from "./result.js";

export interface NetworkUsed {
  name: string;
  /** SHA-256 of its file; null for the untrained one, which the seed decides. */
  hash: string | null;
  protocol: Protocol;
}

export interface StudiedDay {
  name: string;
  instrument: string;
  /** The rows that were read; a long day is sampled. */
  rows: number;
  levels: number;
  tick: number;
}

interface Common {
  schema: 1;
  settings: {
    version: string;
    seed: number;
    runtime: "native" | "wasm" | null;
    device: "cpu" | "webgpu" | "cuda";
    networks: NetworkUsed[];
  };
  data: StudiedDay[];
  notes: string[];
}

export interface Stability {
  study: "stability";
  /** n, the same for every part. */
  windows: number;
  parts: { name: string; instrument: string }[];
  /** Symmetric, with 0 on its diagonal. */
  mind: number[][];
  /** The mean over pairs of parts of one instrument, and over pairs of two. */
  within: number | null;
  between: number | null;
}

export interface Perturbation {
  name: string;
  /** ε, ascending. */
  strengths: number[];
  /** Between the real windows and the same ones perturbed: [day][strength]. */
  mind: number[][];
  /** Over the days, by strength. */
  mean: number[];
  deviation: (number | null)[];
  /** Steps from one strength to the next, on any day, at which MIND does not rise. */
  reversals: number;
  /** The mid of one window, in ticks from its real start. */
  paths: { strength: number; mids: (number | null)[] }[];
}

export interface Sensitivity {
  study: "sensitivity";
  /** n on each day. */
  windows: number;
  /** σ of each day, in ticks. */
  priceDeviations: number[];
  perturbations: Perturbation[];
}

/** A distance of attacked data from real data, and that between two samples of real data. */
export interface Attacked {
  value: number;
  floor: number;
  /** value/floor; null where the floor is 0. */
  ratio: number | null;
}

export interface MomentAttack {
  study: "moment-attack";
  windows: number;
  /** τ, the moment loss of a real batch. */
  threshold: number;
  momentLoss: number;
  /** Whether the moment loss came to τ or less. */
  feasible: boolean;
  fid: Attacked;
  mind: Attacked;
  steps: { phase: "distortion" | "polishing"; momentLoss: number; shapeLoss: number }[];
  /** Some windows of each kind on the first two principal axes of the real embeddings. */
  map: { real: [number, number][]; generated: [number, number][] };
}

export interface AttackedDay {
  /** The share of the deep sizes that the attack changed. */
  changed: number;
  windows: number;
  mind: Attacked;
  scores: Record<string, { l1: Attacked; wasserstein: Attacked }>;
}

/** ratio − 1 over the days: −1 sees nothing, 0 is the floor. */
export interface AboveFloor {
  mean: number;
  standardError: number | null;
}

export interface DeepBookAttack {
  study: "deep-book-attack";
  /** In the order of `data`. */
  days: AttackedDay[];
  mind: AboveFloor | null;
  /** The mean over the scores. */
  l1: AboveFloor | null;
  wasserstein: AboveFloor | null;
  scores: Record<string, { l1: AboveFloor | null; wasserstein: AboveFloor | null }>;
}

export interface Checkpoint {
  name: string;
  /** Null for a network that does not record it. */
  step: number | null;
  /** The cross-entropy of its mid-price trend on the real data; null where that is too short. */
  loss: number | null;
  /** In the order of `models`; null for a model without windows. */
  mind: (Estimate | null)[];
  /** The best first. */
  ranking: string[];
}

export interface Checkpoints {
  study: "checkpoints";
  windows: number;
  models: string[];
  checkpoints: Checkpoint[];
}

/** Rows a side, or a ratio of them. With a `bound`, the truth lies beyond the sizes that were tried. */
export interface Needed {
  value: number;
  bound: "at most" | "more than" | null;
}

export interface PowerCurve {
  /** By size, the share of trials with p ≤ `level`. Null where it was not tried. */
  rates: (number | null)[];
  /** The size at which the rate reaches `target`; null where no size could be tried. */
  needed: Needed | null;
}

export interface DistortionPower {
  name: string;
  /** What its strength is. */
  meaning: string;
  /** Whether the shipped network was trained and tuned without it. */
  heldOut: boolean;
  strengths: number[];
  /** [measure][strength] */
  curves: PowerCurve[][];
  /** By measure, the data it needs over the data that the published network needs; null if no strength tells. */
  relativeData: (Needed | null)[];
}

export interface MeasurePower {
  name: string;
  /** The rate between undistorted blocks, by size and over all sizes. */
  falseAlarms: (number | null)[];
  falseAlarmRate: number | null;
  /** Medians over distortions, with 1 for one that does not tell. Null without the published network. */
  relativeData: { all: number | null; heldOut: number | null; others: number | null };
}

export interface Power {
  study: "power";
  level: number;
  target: number;
  trials: number;
  falseAlarmTrials: number;
  permutations: number;
  blocks: number;
  blockRows: number;
  /** Rows a side. */
  sizes: number[];
  /** σ in ticks. */
  priceDeviation: number;
  /** The statistics that apply to the data. */
  scores: string[];
  measures: MeasurePower[];
  distortions: DistortionPower[];
}

export type Findings = Stability | Sensitivity | MomentAttack | DeepBookAttack | Checkpoints | Power;
export type StudyName = Findings["study"];
export type Study<Name extends StudyName = StudyName> = Common & Extract<Findings, { study: Name }>;
