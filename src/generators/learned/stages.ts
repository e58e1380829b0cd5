// Runs a model's stages of training on the one loop, with a time budget and one checkpoint for them all.
import { availableParallelism } from "node:os";
import { z } from "zod";
import { InputError } from "../../common/input-error.js";
import { startAdam } from "../../nn/adam.js";
import { loadCheckpoint, type RunIdentity, saveCheckpoint } from "../../nn/checkpoint.js";
import { compile } from "../../nn/compile.js";
import { declareParameters } from "../../nn/parameters.js";
import type { Values } from "../../nn/tensor.js";
import { type Trained, type TrainingOptions, type TrainingState, train } from "../../nn/train.js";
import { mean, sum } from "../../stats/describe.js";
import type { FitSettings } from "../generator.js";

export interface Stage extends Pick<TrainingOptions, "loss" | "batch" | "shards" | "adam" | "trains" | "steps"> {
  /** What progress calls it, such as "Training". */
  name: string;
  /** The peak, between a short warm-up and a cosine decay. */
  learningRate: number;
  /** Fixed held-out inputs of `loss`, a shard each; or any figure on held-out data of which less is better. */
  heldOut: readonly Values[] | ((weights: Values) => Promise<number>);
}

export const stageRecordSchema = z.object({
  name: z.string(),
  steps: z.int().nonnegative(),
  /** The step with the least held-out loss, whose weights were kept. */
  bestStep: z.int().nonnegative(),
  heldOutLoss: z.number(),
  stopped: z.enum(["steps", "time"]),
});

export type StageRecord = z.infer<typeof stageRecordSchema>;

const WARM_UP_SHARE = 0.03;
const FINAL_RATE = 0.02;
/** Validations in a stage, each with a checkpoint; more where they would be further apart than the limit. */
const CHECKS = 12;
const LONGEST_UNCHECKED = 2000;
const MOST_SHARDS = 8;

/** Splits a batch into equal shards of at least `least` examples where it can. Each shard can use a thread. */
export function shardsOf(batch: number, least: number): { shards: number; size: number } {
  let shards = Math.max(1, Math.min(MOST_SHARDS, Math.floor(batch / least)));
  while (batch % shards !== 0) shards--;
  return { shards, size: batch / shards };
}

/** The rate decays with the steps or with the time budget, whichever runs out first. */
function schedule({ learningRate, steps }: Stage, seconds: number): (step: number) => number {
  const start = performance.now();
  return (step) => {
    const done = Math.min(1, Math.max((step + 1) / steps, (performance.now() - start) / (1000 * seconds)));
    const decay = FINAL_RATE + ((1 - FINAL_RATE) * (1 + Math.cos(Math.PI * done))) / 2;
    return learningRate * Math.min(1, done / WARM_UP_SHARE) * decay;
  };
}

async function runStage(
  stage: Stage,
  options: Partial<TrainingOptions> & { seed: number; seconds: number },
): Promise<Trained> {
  const { heldOut, name, steps } = stage;
  const checkEvery = Math.min(LONGEST_UNCHECKED, Math.ceil(steps / CHECKS));
  const run = (validate: TrainingOptions["validate"]): Promise<Trained> =>
    train({ ...stage, ...options, stage: name, learningRate: schedule(stage, options.seconds), checkEvery, validate });
  if (typeof heldOut === "function") return run(heldOut);
  const program = await compile({ loss: stage.loss(declareParameters().parameter) });
  try {
    return await run(async (weights) => {
      const losses: number[] = [];
      for (const batch of heldOut) losses.push((await program.run({ ...weights, ...batch })).loss[0]);
      return mean(losses);
    });
  } finally {
    await program.release();
  }
}

/** The weights that the stage's loss reads: those of the stages before, and new ones where it has more. */
export function firstState(stage: Stage, earlier: Values, seed: number): TrainingState {
  const { parameter, initialWeights } = declareParameters();
  stage.loss(parameter);
  return startAdam({ ...initialWeights(seed), ...earlier });
}

/**
 * Each stage starts from the best weights of the one before. A checkpoint counts steps through all stages, with one
 * number between them, so that its step also tells its stage. The records are of the stages that this call ran.
 */
export async function runStages(
  stages: readonly Stage[],
  identity: RunIdentity,
  settings: FitSettings,
): Promise<{ weights: Values; records: StageRecord[] }> {
  const { seed, checkpoint, signal, onProgress, onNote, threads = availableParallelism() } = settings;
  const deadline = performance.now() + 60_000 * (settings.minutes ?? Number.POSITIVE_INFINITY);
  const saved = checkpoint === undefined ? undefined : await loadCheckpoint(checkpoint, identity);
  const records: StageRecord[] = [];
  let weights: Values = {};
  let end = 0;
  for (const [index, stage] of stages.entries()) {
    const offset = end;
    end += stage.steps + 1;
    if (saved && saved.step >= end) continue;
    const resumed = saved && saved.step >= offset ? { ...saved, step: saved.step - offset } : undefined;
    if (resumed) onNote?.(`Resumed from step ${resumed.step} of ${stage.steps} (${stage.name.toLowerCase()}).`);
    const resume = resumed ?? firstState(stage, weights, seed);
    const stepsLeft = [stage.steps - resume.step, ...stages.slice(index + 1).map(({ steps }) => steps)];
    const seconds = (Math.max(1, deadline - performance.now()) / 1000) * ((stepsLeft[0] + 1) / (sum(stepsLeft) + 1));
    const onCheckpoint = async (state: TrainingState): Promise<void> => {
      if (checkpoint !== undefined) await saveCheckpoint(checkpoint, identity, { ...state, step: offset + state.step });
    };
    const options = { seed, threads, signal, onProgress, seconds, resume, onCheckpoint };
    const { state, stopped } = await runStage(stage, options);
    if (stopped === "interrupt") throw signal?.reason;
    if (!state.best) throw new InputError("The held-out loss is no number. Lower the learningRate with --set.");
    weights = state.best.weights;
    records.push({
      name: stage.name,
      steps: state.step,
      bestStep: state.best.step,
      heldOutLoss: state.best.loss,
      stopped: stopped === "time" ? "time" : "steps",
    });
  }
  if (records.length === 0) throw new InputError(`${checkpoint} is damaged. Remove it to start again.`);
  return { weights, records };
}
