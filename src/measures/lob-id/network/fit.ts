import { compileOnWorkers } from "../../../nn/compile.js";
import { crossEntropy } from "../../../nn/layers.js";
import { logSoftmax } from "../../../nn/ops/index.js";
import { declareParameters } from "../../../nn/parameters.js";
import { input, type Values } from "../../../nn/tensor.js";
import type { TrainingOptions } from "../../../nn/train.js";
import { mean } from "../../../stats/describe.js";
import type { Random } from "../../../stats/random.js";
import { deepLob, SCALING } from "./deeplob.js";
import { CLASSES, COLUMNS, WINDOW_ROWS } from "./dimensions.js";
import type { Examples } from "./examples.js";
import { startedForTrend } from "./trend-start.js";

/** Windows in a shard: few enough that their activations stay in cache, and enough to repay the LSTM's many steps. */
export const SHARD_WINDOWS = 8;
/** This share of the windows is cut to a random lesser depth, so that the network serves shallow books too. */
export const CUT_SHARE = 0.25;
/** Neighbouring windows are nearly the same, so held-out ones are taken at least this far apart. */
const LEAST_STRIDE = 10;

export const features = input("features", [SHARD_WINDOWS, WINDOW_ROWS, COLUMNS]);
export const emptyBatch = (): Float32Array => new Float32Array(SHARD_WINDOWS * WINDOW_ROWS * COLUMNS);

export interface Predictions {
  labels: number[];
  predicted: number[];
  /** Mean cross-entropy. */
  loss: number;
}

export interface Classifier {
  /** On up to `most` examples, spread evenly. */
  predict(weights: Values, examples: Examples, most: number): Promise<Predictions>;
  release(): Promise<void>;
}

export type Task = Required<Pick<TrainingOptions, "loss" | "trains">> & { batch(random: Random): Values };

/** The depth at which to show a book of so many levels. */
export function drawDepth(levels: number, random: Random): number {
  return random.uniform() < CUT_SHARE ? 1 + random.integer(levels - 1) : levels;
}

/** DeepLOB's task for the training loop: the mid-price trend of windows drawn at random. */
export function trendTask(examples: Examples): Task {
  const targets = input("targets", [SHARD_WINDOWS, CLASSES]);
  return {
    trains: (name) => name !== SCALING,
    loss: (parameter) => crossEntropy(deepLob(startedForTrend(parameter, examples), features), targets),
    batch(random: Random): Values {
      const batch = { features: emptyBatch(), targets: new Float32Array(SHARD_WINDOWS * CLASSES) };
      for (let slot = 0; slot < SHARD_WINDOWS; slot++) {
        const index = random.integer(examples.labels.length);
        examples.write(index, batch.features, slot, drawDepth(examples.levelsOf(index), random));
        batch.targets[slot * CLASSES + examples.labels[index]] = 1;
      }
      return batch;
    },
  };
}

export async function createClassifier(threads: number): Promise<Classifier> {
  const logChances = logSoftmax(deepLob(declareParameters().parameter, features));
  const program = await compileOnWorkers({ logChances }, threads);
  return {
    release: program.release,
    async predict(weights: Values, examples: Examples, most: number): Promise<Predictions> {
      const available = examples.labels.length;
      const count = Math.min(most, Math.ceil(available / LEAST_STRIDE));
      const chosen = Array.from({ length: count }, (_, i) => Math.floor((i * available) / count));
      const all = new Float32Array((count + SHARD_WINDOWS) * CLASSES);
      const runEvery = async (first: number): Promise<void> => {
        const batch = emptyBatch();
        for (let at = first * SHARD_WINDOWS; at < count; at += threads * SHARD_WINDOWS) {
          for (const [slot, index] of chosen.slice(at, at + SHARD_WINDOWS).entries())
            examples.write(index, batch, slot);
          all.set((await program.run({ ...weights, features: batch })).logChances, at * CLASSES);
        }
      };
      await Promise.all(Array.from({ length: threads }, (_, thread) => runEvery(thread)));

      const labels = chosen.map((index) => examples.labels[index]);
      const rows = chosen.map((_, i) => all.subarray(i * CLASSES, (i + 1) * CLASSES));
      return {
        labels,
        predicted: rows.map((row) => row.indexOf(Math.max(...row))),
        loss: -mean(rows.map((row, i) => row[labels[i]])),
      };
    },
  };
}
