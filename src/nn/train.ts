import { InputError } from "../common/input-error.js";
import type { OnProgress } from "../common/progress.js";
import { Random } from "../stats/random.js";
import { type AdamOptions, type AdamState, mapValues, startAdam } from "./adam.js";
import { currentDevice } from "./device.js";
import { gradients } from "./gradients.js";
import { hostLearner, residentLearner } from "./learner.js";
import { declareParameters, type Parameter } from "./parameters.js";
import type { RuntimeName } from "./runtime.js";
import type { Tensor, Values } from "./tensor.js";

/** All that a run needs to go on exactly as if it had not stopped. */
export interface TrainingState extends AdamState {
  /** The weights with the lowest validation loss so far. */
  best?: { step: number; loss: number; weights: Values };
}

export interface TrainingOptions {
  /** Builds the mean loss of one shard, a scalar, from parameters and `input` tensors. */
  loss(parameter: Parameter): Tensor;
  /**
   * The inputs of one shard. `random` is that shard's own stream, and `step` counts from 0. Only a function that
   * declares `weights` is given them, since they may have to come from a device.
   */
  batch(random: Random, step: number, shard: number, weights: Values): Values | Promise<Values>;
  /** Shards in a step. Their gradients are averaged in order, so `threads` changes no number. Default 1. */
  shards?: number;
  /** Workers that share the shards. Default 1: everything runs on the calling thread. */
  threads?: number;
  /** The most steps to take. */
  steps: number;
  learningRate: number | ((step: number) => number);
  adam?: AdamOptions;
  /** Which parameters learn. Default: all. */
  trains?(name: string): boolean;
  seed: number;
  /** The loss on held-out data, or any figure of which less is better. */
  validate?(weights: Values): Promise<number>;
  /** Steps between checks, each a validation and a checkpoint. The last step is always checked. Default 100. */
  checkEvery?: number;
  /** Stop after this many checks without a better validation loss. Default: never. */
  patience?: number;
  /** Stop after this much time. Where it stops then depends on the machine. */
  seconds?: number;
  /** Stops the run after the step in hand, with a checkpoint. */
  signal?: AbortSignal;
  /** A state from `onCheckpoint`, or `startAdam(weights)` to begin from given weights. It is changed in place. */
  resume?: TrainingState;
  /** Called at each check and on an interrupt. The state changes once this returns. */
  onCheckpoint?(state: TrainingState): void | Promise<void>;
  onProgress?: OnProgress;
  /** What progress calls this work. Default "Training". */
  stage?: string;
}

export interface Trained {
  /** The best weights by validation, or the last where there is none. */
  weights: Values;
  state: TrainingState;
  stopped: "steps" | "patience" | "time" | "interrupt";
  runtime: RuntimeName;
}

const WEIGHTS_ARGUMENT = 3;
/** Progress shows the training loss averaged over about this many steps. */
const LOSS_MEMORY = 50;

async function check(state: TrainingState, { validate, onCheckpoint }: TrainingOptions): Promise<void> {
  const loss = await validate?.(state.weights);
  if (loss !== undefined && loss < (state.best?.loss ?? Number.POSITIVE_INFINITY)) {
    state.best = { step: state.step, loss, weights: mapValues(state.weights, (array) => array.slice()) };
  }
  await onCheckpoint?.(state);
}

/** Minimises any loss with Adam. */
export async function train(options: TrainingOptions): Promise<Trained> {
  const { steps, seed, learningRate, shards = 1, threads = 1, checkEvery = 100, stage = "Training" } = options;
  const { patience = Number.POSITIVE_INFINITY, seconds = Number.POSITIVE_INFINITY } = options;
  const deadline = performance.now() + 1000 * seconds;

  const { parameter, tensors, initialWeights } = declareParameters();
  const loss = options.loss(parameter);
  const names = [...tensors.keys()].filter((name) => options.trains?.(name) ?? true);
  const sources = names.map((name) => tensors.get(name) as Tensor);
  const slopes = Object.fromEntries(gradients(loss, sources).map((slope, i) => [names[i], slope]));
  const objective = { loss, parameters: Object.fromEntries(tensors), slopes, adam: options.adam };
  const state: TrainingState = options.resume ?? startAdam(initialWeights(seed));
  // The runtime can hold tensors on a device only with WebGPU.
  const learner = await (currentDevice() === "webgpu"
    ? residentLearner(objective, state, shards)
    : hostLearner(objective, state, Math.min(threads, shards)));
  const readsWeights = options.batch.length > WEIGHTS_ARGUMENT;

  const takeStep = async (): Promise<number> => {
    const { step } = state;
    if (readsWeights) await learner.fetch("weights");
    // Each is made after the one before, which by then is on its way to a worker.
    let last: Promise<unknown> = Promise.resolve();
    const batches = Array.from({ length: shards }, (_, shard) => {
      const batch = last.then(() =>
        options.batch(new Random(seed, "batch", step, shard), step, shard, readsWeights ? state.weights : {}),
      );
      last = batch;
      return batch;
    });
    const value = await learner.step(batches, typeof learningRate === "number" ? learningRate : learningRate(step));
    if (!Number.isFinite(value)) {
      throw new InputError(
        `Training diverged at step ${step + 1}. Look for absurd values in the data, or lower the learning rate.`,
      );
    }
    return value;
  };

  const reasonToStop = (): Trained["stopped"] | undefined => {
    if (state.step >= steps) return "steps";
    if (state.best && state.step - state.best.step >= patience * checkEvery) return "patience";
    if (options.signal?.aborted) return "interrupt";
    return undefined;
  };

  try {
    let stopped = reasonToStop();
    for (let taken = 1, recent = 0; !stopped; taken++) {
      recent += ((await takeStep()) - recent) / Math.min(taken, LOSS_MEMORY);
      const late = performance.now() >= deadline;
      if (late || state.step % checkEvery === 0 || state.step === steps) {
        await learner.fetch("all");
        await check(state, options);
      }
      const detail = `loss ${recent.toFixed(3)}${state.best ? `, best held-out ${state.best.loss.toFixed(3)}` : ""}`;
      options.onProgress?.({ stage, done: state.step, total: steps, detail });
      stopped = reasonToStop() ?? (late ? "time" : undefined);
    }
    await learner.fetch("all");
    if (stopped === "interrupt") await options.onCheckpoint?.(state);
    return { weights: state.best?.weights ?? state.weights, state, stopped, runtime: learner.runtime };
  } finally {
    await learner.release();
  }
}
