// The options that only some models take. This file stays light, since the command line's help loads it.
import { InputError } from "../../common/input-error.js";

export const PRESETS = ["small", "published"] as const;

export type Preset = (typeof PRESETS)[number];

/** A model's sizes and training schedule, by name. */
export type Config = Record<string, number | string | boolean>;

/** Options of `fit` for the models that train a network. */
export interface LearningOptions {
  /** `small`, the default, trains in minutes on a laptop; `published` has the paper's width and depth. */
  preset?: Preset;
  /** Changes to the preset, such as `{ width: 64 }`. */
  set?: Config;
  /** Steps to train for, instead of the preset's. */
  steps?: number;
  /** Finish within this long, with the best weights so far. */
  minutes?: number;
  /** By default all cores. It changes no number. */
  threads?: number;
}

export const LEARNING_OPTIONS = ["preset", "set", "steps", "minutes"] as const satisfies (keyof LearningOptions)[];

/** Options of `generate`. A model lists those that it takes in its `sampleOptions`. */
export interface SampleOptions {
  /** For `difflob`: "history", "null", "future", or a counterfactual such as "trend=high,liquidity=low". */
  regime?: string;
  /** For `difflob`: how strongly it follows the regime. At 1 it does so as far as it has learned to. */
  guidance?: number;
}

export const SAMPLE_OPTIONS = ["regime", "guidance"] as const satisfies (keyof SampleOptions)[];

/** An option that a model would ignore is refused, or the user would believe that it had an effect. */
export function refuseUnused<Options>(
  model: string,
  options: Options,
  unused: readonly (keyof Options & string)[],
): void {
  const given = unused.find((name) => options[name] !== undefined);
  if (given) throw new InputError(`${model} takes no --${given}.`);
}
