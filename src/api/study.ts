import type { OnProgress } from "../common/progress.js";
import type { DataInput, ReadOptions } from "../formats/dataset.js";
import { type DeviceOptions, onDevice } from "../nn/device.js";
import type { Protocol } from "../result/result.js";
import type { Study, StudyName } from "../result/study.js";
import type { Models } from "./compare.js";

export interface StudyOptions extends ReadOptions, DeviceOptions {
  /** Whose shipped network embeds the books; `robust` by default. `power` and `checkpoints` choose their own. */
  protocol?: Protocol;
  /** A network file from `train`, in place of the protocol's own. For `power`, further networks to compare. */
  embedding?: string | readonly string[];
  /** In the data's price unit. By default it is inferred for each instrument-day. */
  tick?: number;
  /** 0 by default. */
  seed?: number;
  /** All cores by default. The numbers do not depend on it. */
  threads?: number;
  onProgress?: OnProgress;

  /** `stability`: cut each day into so many parts. By default up to 6 for an instrument with one day, otherwise 1. */
  parts?: number;

  /** `moment-attack`: n, a multiple of 128. */
  windows?: number;
  /** `moment-attack`: rounds of distortion and polishing. */
  cycles?: number;

  /** `checkpoints`: the networks that `train` kept along the way. */
  checkpoints?: readonly string[];
  /** `checkpoints`: the models' data, as for `compare`. */
  generated?: Models;

  /** `power`: a smaller grid, without the discriminator. */
  quick?: boolean;
  /** `power`: by default all. */
  distortions?: readonly string[];
  /** `power`: any of `POWER_MEASURES`, by default all. The networks of `embedding` come after them. */
  measures?: readonly string[];
  /** `power`: the most blocks to use. */
  blocks?: number;
  /** `power`: a multiple of 100. */
  blockRows?: number;
  /** `power`: tests for each rate. */
  trials?: number;
}

export const POWER_MEASURES = ["statistics", "discriminator", "published", "untrained", "robust"] as const;

export const STUDY_DEFAULTS = {
  windows: 1024,
  cycles: 3,
  blockRows: 200,
  full: { blocks: 512, trials: 100, permutations: 199 },
  quick: { blocks: 128, trials: 30, permutations: 99 },
} as const;

/** Runs one of the experiments that show what LOB-ID can see, on real data. `report` draws the result. */
export async function study<Name extends StudyName>(
  name: Name,
  real: DataInput | readonly DataInput[],
  options: StudyOptions = {},
): Promise<Study<Name>> {
  const { runStudy } = await import("./studies/run.js");
  return (await onDevice(options.device, () => runStudy(name, [real].flat() as DataInput[], options))) as Study<Name>;
}
