import { accessSync, constants, existsSync, readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, parse } from "node:path";
import { choose } from "../../common/choose.js";
import { InputError } from "../../common/input-error.js";
import { SHARD_WINDOWS } from "../../measures/lob-id/network/fit.js";
import { LEARNING_RATES, TRAIN_DEFAULTS, type TrainOptions } from "../train.js";

export type Settings = TrainOptions &
  Required<Pick<TrainOptions, keyof typeof TRAIN_DEFAULTS | "name" | "threads" | "learningRate">>;

/** Steps between validations, each with a checkpoint. */
export const CHECK_EVERY = 100;
const LARGEST_BATCH = 4096;

function expect(option: string, value: number | undefined, valid: (value: number) => boolean, expected: string): void {
  if (value !== undefined && !valid(value)) throw new InputError(`--${option} is ${value}, expected ${expected}.`);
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

  const multipleOf = (unit: number) => (value: number) =>
    Number.isSafeInteger(value) && value > 0 && value % unit === 0;
  const positive = (value: number): boolean => Number.isFinite(value) && value > 0;
  for (const key of ["steps", "patience", "threads"] as const) {
    expect(key, settings[key], multipleOf(1), "a whole number above 0");
  }
  for (const key of ["tick", "minutes"] as const) expect(key, settings[key], positive, "a number above 0");
  expect("learning-rate", settings.learningRate, (rate) => positive(rate) && rate <= 1, "a number above 0, up to 1");
  expect("seed", settings.seed, Number.isSafeInteger, "a whole number");
  const isBatch = (batch: number): boolean => multipleOf(SHARD_WINDOWS)(batch) && batch <= LARGEST_BATCH;
  expect("batch", settings.batch, isBatch, `a multiple of ${SHARD_WINDOWS} up to ${LARGEST_BATCH}`);
  expect("keep-every", settings.keepEvery, multipleOf(CHECK_EVERY), `a multiple of ${CHECK_EVERY}`);
  return settings;
}

export function keptFile(out: string, step: number): string {
  const { dir, name, ext } = parse(out);
  return join(dir, `${name}.step-${step}${ext}`);
}

/** Refuses an output that could not be written, or would replace a file unasked. */
export function checkOutput({ out, force, keepEvery }: Settings, resuming: boolean): void {
  const refuse = (why: string): never => {
    throw new InputError(`Cannot write the network to "${out}": ${why}.`);
  };
  const folder = dirname(out);
  const existing = statSync(out, { throwIfNoEntry: false });
  if (/[\\/]$/.test(out) || (existing && !existing.isFile())) refuse("that is not a file");
  if (!existsSync(folder)) refuse(`there is no folder ${folder}`);
  accessSync(folder, constants.W_OK);
  if (force) return;
  if (existing) refuse("the file exists. Choose another name, or add --force to replace it");
  const earlier =
    keepEvery && !resuming && readdirSync(folder).find((file) => file.startsWith(`${parse(out).name}.step-`));
  if (earlier) refuse(`${earlier} is from an earlier run. Choose another name, or add --force to replace it`);
}
