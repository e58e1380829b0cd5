import { rm } from "node:fs/promises";
import { COUNT, checkOptions, POSITIVE, WHOLE } from "../common/check-options.js";
import { choose } from "../common/choose.js";
import { checkOutputFile } from "../common/output-file.js";
import type { OnProgress } from "../common/progress.js";
import { VERSION } from "../common/version.js";
import type { DataInput, Dataset, ReadOptions } from "../formats/dataset.js";
import type { FittedGenerator } from "../generators/fitted.js";
import { LEARNING_OPTIONS, type LearningOptions, refuseUnused } from "../generators/learned/options.js";
import { loadModel, MODEL_NAMES, type ModelName } from "../generators/models.js";
import { requireTick } from "../market/ticks.js";
import { currentDevice, type DeviceOptions, onDevice, refuseGpu } from "../nn/device.js";

export type { Training } from "../generators/learned/learned.js";
export { type Config, PRESETS } from "../generators/learned/options.js";
export { type FittedGenerator, loadModel, MODEL_NAMES, type ModelName };

export interface FitOptions extends ReadOptions, DeviceOptions, LearningOptions {
  /** Also write the generator to this file. Until then a network's training is kept beside it, in `<out>.checkpoint`. */
  out?: string;
  /** Replace `out` if it exists. */
  force?: boolean;
  /** The price step, in the data's unit. Inferred by default. */
  tick?: number;
  /** Fit on at most this many rows, spread over the data. By default 500,000 at ten levels. */
  maxRows?: number;
  /** 0 by default. The three classical fits draw no random numbers. */
  seed?: number;
  /** Stops training and rejects, once the checkpoint is written. The same call then resumes it. */
  signal?: AbortSignal;
  onProgress?: OnProgress;
}

/** Fits a generator to real data of one instrument: one data argument, or a list of paths. */
export function fit(
  model: ModelName,
  real: DataInput | readonly string[],
  options: FitOptions = {},
): Promise<FittedGenerator> {
  return onDevice(options.device, () => fitModel(model, real, options));
}

async function fitModel(
  model: ModelName,
  real: DataInput | readonly string[],
  options: FitOptions,
): Promise<FittedGenerator> {
  const { out, force = false, maxRows, seed = 0, onProgress, preset, set, steps, minutes, threads, signal } = options;
  const name = choose("model", model, MODEL_NAMES);
  checkOptions(options, { seed: WHOLE, tick: POSITIVE, minutes: POSITIVE, maxRows: COUNT, threads: COUNT });
  if (out !== undefined) checkOutputFile(out, force, [real].flat());
  const { readTraining, survey } = await import("./generators/real-data.js");
  const { FORMAT, FORMAT_VERSION } = await import("../generators/fitted.js");
  const generator = await loadModel(name);
  if (generator.configOf) generator.configOf(options);
  else refuseUnused(name, options, LEARNING_OPTIONS);
  if (!generator.configOf) refuseGpu(name);
  const purpose = generator.makes === "messages" ? name : undefined;

  const dataset = await openAll(real, options);
  const { stretches, levels, tick: inferred } = await survey(dataset, purpose);
  const tick = requireTick(options.tick ?? inferred, dataset.name);
  const { sequences, rows, notes } = await readTraining(stretches, { tick, levels, purpose, maxRows, onProgress });
  const checkpoint = generator.configOf && out !== undefined ? `${out}.checkpoint` : undefined;
  const parameters = await generator.fit(sequences, {
    ...{ seed, preset, set, steps, minutes, threads, checkpoint, signal, onProgress },
    onNote: (note) => notes.push(note),
  });
  const fitted: FittedGenerator = {
    format: FORMAT,
    version: FORMAT_VERSION,
    model: name,
    lobscore: VERSION,
    seed,
    ...(generator.configOf && { device: currentDevice() }),
    data: {
      name: dataset.name,
      rows,
      sequences: sequences.length,
      levels,
      tick,
      ...(options.clock && { clock: options.clock }),
    },
    notes: [...dataset.notes, ...notes],
    parameters,
  };
  if (out !== undefined) {
    const { writeFitted } = await import("./generators/fitted-file.js");
    // Training takes long enough for another run to have taken the name.
    checkOutputFile(out, force);
    await writeFitted(out, fitted);
    if (checkpoint) await rm(checkpoint, { force: true });
  }
  return fitted;
}

async function openAll(real: DataInput | readonly string[], options: ReadOptions): Promise<Dataset> {
  const { openData } = await import("../formats/open.js");
  const paths = Array.isArray(real) && real.length > 0 && real.every((item) => typeof item === "string");
  if (!paths) return openData(real as DataInput, options);
  const datasets = await Promise.all(real.map((path) => openData(path, options)));
  // A shell's glob names both files of a LOBSTER pair, and each finds the other.
  const sources = new Map(datasets.flatMap(({ sources }) => sources.map((source) => [source.name, source] as const)));
  const names = [...new Set(datasets.map(({ name }) => name))];
  return {
    name: names.length > 1 ? `${names[0]} and ${names.length - 1} more` : names[0],
    sources: [...sources.values()],
    ignored: [],
    notes: [...new Set(datasets.flatMap(({ notes }) => notes))],
  };
}
