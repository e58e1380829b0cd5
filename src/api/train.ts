import type { OnProgress } from "../common/progress.js";
import type { DataInput, ReadOptions } from "../formats/dataset.js";
import { type Device, type DeviceOptions, onDevice } from "../nn/device.js";
import type { Problem, Protocol } from "../result/result.js";

export interface TrainOptions extends ReadOptions, DeviceOptions {
  /** The network's file. Until it is written, the run's state is kept beside it in `<out>.checkpoint`. */
  out: string;
  /** What results call the network. By default the file's name. */
  name?: string;
  /** Decides what the network learns, and what it sees in every comparison that uses it. */
  protocol?: Protocol;
  /** The tick in the data's price unit. By default it is inferred for each instrument. */
  tick?: number;
  /** The most steps to take. */
  steps?: number;
  /** Stop after this long, with the best network so far. */
  minutes?: number;
  /** Stop after this many validations, 100 steps apart, without a better loss. */
  patience?: number;
  /** Windows in a step, a multiple of 8. Each 8 can use a thread. */
  batch?: number;
  /** Adam's step size: by default 0.004 for `robust`, where it then falls, and 0.001 for `published`. */
  learningRate?: number;
  seed?: number;
  /** By default all cores. It changes no number. */
  threads?: number;
  /** Also write the network as it stands every so many steps, a multiple of 100, with `.step-N` in its name. */
  keepEvery?: number;
  /** Replace files of these names. */
  force?: boolean;
  /** Stops the run and rejects, once the checkpoint is written. The same call then resumes it. */
  signal?: AbortSignal;
  onProgress?: OnProgress;
}

export const TRAIN_DEFAULTS = {
  protocol: "robust",
  steps: 20_000,
  patience: 10,
  batch: 64,
  seed: 0,
} as const;

export const LEARNING_RATES: Record<Protocol, number> = { robust: 0.004, published: 0.001 };

/** Both are shares from 0 to 1. */
export interface ClassScores {
  accuracy: number;
  macroF1: number;
}

export interface TrainResult {
  file: string;
  name: string;
  /** SHA-256 of the file. */
  hash: string;
  protocol: Protocol;
  runtime: "native" | "wasm";
  device: Device;
  instruments: { name: string; rows: number; levels: number; tick: number }[];
  /** Windows in each part, at every row. */
  windows: { training: number; validation: number; test: number };
  steps: number;
  /** The step of the checkpoint that this run went on from. */
  resumedFrom: number | null;
  /** The step with the lowest validation loss, whose weights the file holds. */
  bestStep: number;
  validationLoss: number;
  stopped: "steps" | "patience" | "time";
  /** On windows spread over the test part; `majority` always answers with their commonest class. */
  test: ClassScores & { windows: number; majority: ClassScores };
  /** The networks that `keepEvery` has written. */
  kept: string[];
  /** What the readers left out. */
  problems: Problem[];
  /** What else was not used, in sentences. */
  notes: string[];
}

/**
 * Trains a DeepLOB of one's own on real data, for LOB-ID. Each instrument is split in time: 70% to train on, 10% to
 * choose the best step, and 20% for the reported test. All sequences in memory count as one instrument.
 */
export async function train(real: DataInput | readonly DataInput[], options: TrainOptions): Promise<TrainResult> {
  const { runTraining } = await import("./training/run.js");
  return onDevice(options.device, () => runTraining([real].flat() as DataInput[], options));
}
