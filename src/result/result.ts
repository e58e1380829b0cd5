/** The result of a comparison: plain JSON, from which every view is drawn. What cannot be known is null. */
export interface Result {
  schema: 1;
  settings: Settings;
  real: DataSummary;
  /** In the order given. */
  models: ModelResult[];
  ranking: Ranking;
  /** Only for a tree of folders, where every estimate under `models` is the mean over stock-days. */
  leaderboard?: Leaderboard;
  /** What a reader must know to read the numbers rightly, in sentences. */
  notes: string[];
}

export type Protocol = "robust" | "published";

export type Measure = "scores" | "conditional" | "horizon" | "impact" | "facts" | "lob-id" | "discriminator" | "trend";

export interface Settings {
  protocol: Protocol;
  seed: number;
  version: string;
  /** Permutations, and as many block resamples. */
  resamples: number;
  /** Null where no network ran. */
  runtime: "native" | "wasm" | null;
  /** Where this run had its networks. */
  device: "cpu" | "webgpu" | "cuda";
  measures: Measure[];
  /** In the real data's price unit. Null for a tree whose stocks differ in it. */
  tick: number | null;
  /** The depth that all sides share. It is 0, here and below, for the user's own embeddings, which come without books. */
  levels: number;
  /** The factor on the Freedman-Diaconis bin width. */
  binWidth: number;
  /** True for the demo, whose real side is itself simulated. */
  simulated: boolean;
}

/** A distance with its 99% interval. */
export interface Estimate {
  value: number;
  low: number | null;
  high: number | null;
  /** What real data scores against real data at these sample sizes. */
  floor: number | null;
  pValue: number | null;
  /** The distance between the first and the second half of the real data. */
  halves: number | null;
}

export interface Problem {
  kind: string;
  /** What the kind means, as a phrase that follows the count: "rows with an empty ask side". */
  description: string;
  count: number;
  /** The first place; null for data in memory, where `line` is the row from 1. */
  file: string | null;
  line: number | null;
  /** Whether it fails `--strict`. An empty deep level, for one, is only reported. */
  fault: boolean;
}

export interface DataSummary {
  name: string;
  rows: number;
  sequences: number;
  levels: number;
  /** The units of resampling, and their mean length in rows. */
  blocks: number;
  blockRows: number;
  problems: Problem[];
  /** Files among the data that were not read. */
  ignored: string[];
}

export interface Skipped {
  what: string;
  why: string;
}

export interface ModelResult extends DataSummary {
  /** From 1. Null for a copy of the real data, a declared oracle, or where nothing could be ranked. */
  rank: number | null;
  /** The share of its stretches of books that replay the real data or the training data, even shifted or noised. */
  copiedShare: number | null;
  copied: boolean;
  oracle: boolean;
  /** Why the p-values are too small and the intervals too narrow, if they are. */
  optimistic: string | null;
  /** Files that have no partner with the same prompt on the other side. They are scored all the same. */
  unmatched: string[];
  skipped: Skipped[];
  scores: Record<string, ScoreResult>;
  /** Over the LOB-Bench scores that all models share. */
  summary: Summary | null;
  /** The same with the conditional scores taken in, as in the paper. */
  summaryWithConditional: Summary | null;
  conditional: Record<string, ConditionalResult>;
  horizon: Record<string, HorizonRun[]>;
  drift: Drift | null;
  impact: Impact | null;
  facts: Facts | null;
  lobId: LobId | null;
  discriminator: Discriminator | null;
  trend: Trend | null;
}

export interface Distances {
  l1: Estimate;
  wasserstein: Estimate;
  ks: Estimate;
  /** The user's own distances, by name. */
  custom?: Record<string, Estimate>;
}

export interface ScoreResult extends Distances {
  /** For an axis label: "ticks", "shares", "ln ms"; empty for a pure number. */
  unit: string;
  real: { n: number; mean: number };
  generated: { n: number; mean: number };
  histogram: Histogram;
}

/**
 * For drawing, at most 60 bars. Bar i spans `edges[i]` to `edges[i + 1]` and holds a share of its side's values.
 * The far tails are left out, so a side's shares may add up to less than 1.
 */
export interface Histogram {
  edges: number[];
  real: number[];
  generated: number[];
}

export interface Averages {
  mean: Estimate;
  median: Estimate;
  iqm: Estimate;
}

export interface Summary {
  count: number;
  scores: string[];
  l1: Averages;
  wasserstein: Averages;
  ks: Averages;
}

export interface ConditionalResult extends Distances {
  /** The share of pooled values in groups that both sides visit; the distances cover those groups. */
  coverage: number;
  /** `from` and `to` are the least and greatest value of the condition in the group. */
  groups: { from: number; to: number; weight: number; l1: number; histogram: Histogram }[];
}

/** Generation steps `from` up to but not including `to`, against all real values. */
export interface HorizonRun extends Distances {
  from: number;
  to: number;
}

export interface Drift {
  /** The first step of the run at which the model leaves the floor; null if it never does or that cannot be tested. */
  leavesFloorAt: number | null;
  /** Whether there are enough rollouts to test it. */
  tested: boolean;
  /** The same step for each score, and for "mind". */
  byScore: Record<string, number | null>;
  /** Mean L1 over the scores, and MIND, by run. */
  runs: { from: number; to: number; l1: Estimate | null; mind: Estimate | null }[];
}

/** Mean signed mid change in ticks at each lag, with 99% bands. */
export interface ImpactCurve {
  real: (number | null)[];
  generated: (number | null)[];
  realBand: Band;
  generatedBand: Band;
  /** ΔR of this class. */
  distance: number | null;
}

export interface Band {
  low: (number | null)[];
  high: (number | null)[];
}

export interface Impact {
  lags: number[];
  /** By class: MO_0, MO_1, LO_0, LO_1, CA_0, CA_1. */
  curves: Record<string, ImpactCurve>;
  /** ΔR, the mean over classes. */
  distance: Estimate;
}

export type Verdict = "pass" | "fail" | "undetermined";

export interface FactFinding {
  verdict: Verdict;
  statistic: number | null;
  /** The grid it was judged on; null where there was too little data for either. */
  grid: "clock" | "event" | null;
  /** The evidence in a phrase, or why there is no verdict. */
  detail: string;
}

export interface Facts {
  /** How many the generated data shows, and the real data. */
  passed: number;
  realPassed: number;
  /** Of the `compared` facts with a verdict on both sides, how many have the same one. */
  agreed: number;
  compared: number;
  tests: { fact: number; name: string; real: FactFinding; generated: FactFinding }[];
}

export interface LobId {
  network: string;
  /** SHA-256 of the network's file; empty for the user's own embeddings. */
  hash: string;
  /** n, the same for the real side and every model. */
  windows: number;
  /** Rows between the starts of windows: 100 where they are disjoint. */
  stride: { real: number; generated: number };
  levels: number;
  mind: Estimate;
  fid: Estimate;
  copied: boolean;
  /** Null where the real data has too few blocks. */
  fidelity: Fidelity | null;
  /** The generated windows that are furthest from anything real, furthest first. */
  furthest: FarWindow[];
  /** Up to 300 windows a side on the first two principal axes of the real embeddings. */
  map: { real: [number, number][]; generated: [number, number][] };
}

/** How windows fall into the neighbourhoods of real ones: the model's, and as many other real ones for comparison. */
export interface Fidelity {
  windows: number;
  generated: Fidelity["real"];
  real: {
    /** The share of windows that lie near a real one, and how densely they do, 1 being as real data. Low is unrealistic. */
    precision: number;
    density: number;
    /** The share of real windows that have one nearby. Low, with high precision, is too little variety. */
    coverage: number;
  };
}

export interface FarWindow {
  /** The sequence's file or name, and the window's first row in it, from 1. */
  file: string;
  row: number;
  /** To the nearest real window; and that as a multiple of the median between real windows. */
  distance: number;
  timesTypical: number | null;
}

export interface Discriminator {
  /** Held-out ROC AUC with its 99% interval; 0.5 means that the sides cannot be told apart. */
  auc: { value: number; low: number | null; high: number | null };
  /** Examples of both sides together. */
  trainExamples: number;
  testExamples: number;
}

export interface Spread {
  mean: number;
  /** Null for a single value. */
  deviation: number | null;
}

export interface Trend {
  seeds: number;
  /** Macro-F1 on held-out real data, after training on real data and on real plus generated. */
  horizons: { horizon: number; majority: number; real: Spread; mixed: Spread }[];
}

export interface Ranking {
  /** MIND where every model has one, otherwise mean L1; null where there is neither. */
  by: "mind" | "l1" | null;
  /** Names of the ranked models, best first, by each measure. */
  mind: string[] | null;
  l1: string[] | null;
  disagree: boolean;
  /** For each pair of ranked models and each measure: worse minus better, with a paired 99% interval. */
  differences: Difference[];
}

export interface Difference {
  measure: "mind" | "l1";
  better: string;
  worse: string;
  value: number;
  low: number | null;
  high: number | null;
  /** False where the interval takes in 0: the two cannot be told apart. */
  distinct: boolean;
}

export interface Leaderboard {
  /** Histograms, curves, facts and maps under `models` come from this one stock-day. */
  figuresFrom: string;
  overall: LeaderboardRow[];
  stocks: { stock: string; rows: LeaderboardRow[] }[];
}

/** Mean and deviation over stock-days. Rows stand best first. */
export interface LeaderboardRow {
  model: string;
  rank: number | null;
  stockDays: number;
  mind: Spread | null;
  l1: Spread | null;
  wasserstein: Spread | null;
  facts: Spread | null;
  impact: Spread | null;
}
