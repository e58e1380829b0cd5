import type { OnProgress } from "../common/progress.js";
import type { DataInput, ReadOptions } from "../formats/dataset.js";
import type { FittedGenerator } from "../generators/fitted.js";
import type { Repairs } from "../generators/generator.js";
import type { SampleOptions } from "../generators/learned/options.js";
import type { ModelName } from "../generators/models.js";
import type { Sequence } from "../market/sequence.js";
import { type Device, type DeviceOptions, onDevice } from "../nn/device.js";

export type { Repairs };

export interface GenerateOptions extends ReadOptions, DeviceOptions, SampleOptions {
  /** Real data to continue: long sequences, which are cut into prompts, or a LOB-Bench folder with `data_cond`. */
  prompt: DataInput;
  /** Write LOB-Bench's `data_cond`, `data_real` and `data_gen` into this folder instead of returning the rows. */
  out?: string;
  /** Replace earlier output in `out`. */
  force?: boolean;
  /** Rows in a rollout: 500, or as many as a LOB-Bench folder's real sequences have; with `long`, as the data has. */
  rows?: number;
  /** Rows in a prompt, at most; 500 by default. */
  promptRows?: number;
  /** Continue at most this many prompts, spread over the data. By default 1,000, or one per sequence if that is more. */
  prompts?: number;
  /** Rollouts of each prompt; 1 by default. */
  rollouts?: number;
  /** One long run from the first prompt. In `out` it is one LOBSTER pair, streamed. */
  long?: boolean;
  /** The price step, in the prompts' unit. By default the generator's, unless the prompts are on another grid. */
  tick?: number;
  /** 0 by default. */
  seed?: number;
  onProgress?: OnProgress;
}

/** Sequences that continue one prompt carry the same `prompt`, by which `compare` pairs them. */
export type Continuation = Sequence & { prompt: string };

export interface Generated {
  model: ModelName;
  device: Device;
  /** The rollouts were made with knowledge of what really followed. Name them among the `oracles` of `compare`. */
  oracle: boolean;
  prompts: number;
  /** The number of rollouts, and the rows in each. */
  sequences: number;
  rows: number;
  repairs: Repairs;
  notes: string[];
  /** The rollouts, in the prompts' price unit, and what really followed the prompts. Empty with `out`. */
  generated: Continuation[];
  real: Continuation[];
}

/** Continues real prompts with a generator from `fit`, or with the file that it wrote. */
export async function generate(generator: FittedGenerator | string, options: GenerateOptions): Promise<Generated> {
  const { runGenerator } = await import("./generators/run.js");
  return onDevice(options.device, () => runGenerator(generator, options));
}
