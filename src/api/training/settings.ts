import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, parse } from "node:path";
import { COUNT, checkOptions, POSITIVE, positiveUpTo, type Rule, WHOLE } from "../../common/check-options.js";
import { choose } from "../../common/choose.js";
import { InputError } from "../../common/input-error.js";
import { checkOutputFile } from "../../common/output-file.js";
import { SHARD_WINDOWS } from "../../measures/lob-id/network/fit.js";
import { LEARNING_RATES, TRAIN_DEFAULTS, type TrainOptions } from "../train.js";

export type Settings = TrainOptions &
  Required<Pick<TrainOptions, keyof typeof TRAIN_DEFAULTS | "name" | "threads" | "learningRate">>;

/** Steps between validations, each with a checkpoint. */
export const CHECK_EVERY = 100;
/** A gradient with a greater norm is scaled down to this. */
export const CLIP_NORM = 1;
const LARGEST_BATCH = 4096;

function multipleOf(unit: number, most: number = Number.POSITIVE_INFINITY): Rule {
  const expected = `a multiple of ${unit}${Number.isFinite(most) ? ` up to ${most}` : ""}`;
  return { valid: (value) => COUNT.valid(value) && value % unit === 0 && value <= most, expected };
}

/** The options with their defaults, checked. */
export function settingsOf(options: TrainOptions): Settings {
  if (!options?.out) throw new InputError("Name the network's file with --out.");
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const defaults = { ...TRAIN_DEFAULTS, name: parse(options.out).name, threads: availableParallelism() };
  const protocol = choose("protocol", options.protocol ?? defaults.protocol, ["robust", "published"]);
  const settings: Settings = {
    ...defaults,
    learningRate: LEARNING_RATES[protocol],
    ...given,
    out: options.out,
    protocol,
  };

  checkOptions(settings, {
    steps: COUNT,
    patience: COUNT,
    threads: COUNT,
    tick: POSITIVE,
    minutes: POSITIVE,
    learningRate: positiveUpTo(1),
    seed: WHOLE,
    batch: multipleOf(SHARD_WINDOWS, LARGEST_BATCH),
    keepEvery: multipleOf(CHECK_EVERY),
  });
  return settings;
}

export function keptFile(out: string, step: number): string {
  const { dir, name, ext } = parse(out);
  return join(dir, `${name}.step-${step}${ext}`);
}

/** Refuses an output that could not be written, or would replace a file unasked. */
export function checkOutput({ out, force, keepEvery }: Settings, resuming: boolean): void {
  checkOutputFile(out, force);
  if (force || resuming || !keepEvery) return;
  const earlier = readdirSync(dirname(out)).find((file) => file.startsWith(`${parse(out).name}.step-`));
  if (earlier)
    throw new InputError(`${earlier} is from an earlier run. Choose another name, or add --force to replace it.`);
}
