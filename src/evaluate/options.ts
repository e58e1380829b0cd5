import type { OnProgress } from "../common/progress.js";
import type { DataInput, ReadOptions } from "../formats/dataset.js";
import type { CustomDistance, CustomScore } from "../measures/scores/custom.js";
import type { DeviceOptions } from "../nn/device.js";
import type { Measure, Protocol } from "../result/result.js";

export interface CompareOptions extends ReadOptions, DeviceOptions {
  /** `robust`, the default, mends the reference's faults; `published` gives its numbers. */
  protocol?: Protocol;
  /** 0 by default. */
  seed?: number;
  /** All cores by default. The numbers do not depend on it. */
  threads?: number;
  /** The measures to run. By default all but `discriminator` and `trend`, which train networks. */
  only?: readonly Measure[];
  /** The scores to compute, by name. By default all that apply. */
  scores?: readonly string[];
  /** Further conditional scores, each as "score | condition". A condition is any score, `time` or `volatility`. */
  conditional?: readonly string[];
  /** Permutations, and as many block resamples: 199 by default. */
  resamples?: number;
  /** A factor on the width of L1's bins, such as 0.5 or 2. */
  binWidth?: number;
  /** Give FID an interval and a p-value too, which takes some seconds. */
  fidIntervals?: boolean;
  /** In the real data's price unit. By default it is inferred from the real data. */
  tick?: number;
  /** Multiplies generated prices into the real data's unit. By default a factor of 100 or 10,000 is recognised. */
  priceScale?: number;
  /** Measure several instruments as one market, under one tick. By default each is compared by itself. */
  pool?: boolean;
  /** A network file from `train`, in place of the protocol's own. */
  embedding?: string;
  /** The data that the models were trained on, or its profile. A model that replays it is flagged as a copy. */
  training?: DataInput;
  /** Names of models that have seen the future. They are listed but not ranked. */
  oracles?: readonly string[];
  /** Fit the classical generators on an earlier part of the real data, and rank them too. */
  baselines?: boolean;
  /** Paths of modules that export `scores` or `distances`, shaped as the two options below. They run on all threads. */
  plugins?: readonly string[];
  /** A function cannot be sent to another thread, so with these the statistics run on the calling one. */
  customScores?: Record<string, CustomScore>;
  customDistances?: Record<string, CustomDistance>;
  onProgress?: OnProgress;
}

export const PROTOCOLS: readonly Protocol[] = ["robust", "published"];
export const DEFAULT_MEASURES: readonly Measure[] = ["scores", "conditional", "horizon", "impact", "facts", "lob-id"];
export const MEASURES: readonly Measure[] = [...DEFAULT_MEASURES, "discriminator", "trend"];
export const DEFAULT_RESAMPLES = 199;
/** Fewer draws have no 99th percentile; more would take minutes and change nothing. */
export const RESAMPLES_RANGE = [99, 9999] as const;
