import { SCALING } from "../../measures/lob-id/network/deeplob.js";
import { WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import type { SplitData } from "../../measures/lob-id/network/examples.js";
import { type Classifier, SHARD_WINDOWS, type Task, trendTask } from "../../measures/lob-id/network/fit.js";
import { compileOnWorkers } from "../../nn/compile.js";
import { declareParameters } from "../../nn/parameters.js";
import type { Values } from "../../nn/tensor.js";
import { mean } from "../../stats/describe.js";
import { Random } from "../../stats/random.js";
import { realismTask } from "./realism-task.js";
import { fitScaling } from "./scaling.js";
import type { Settings } from "./settings.js";

/** How a protocol's network is trained. */
export interface Recipe extends Task {
  learningRate(step: number): number;
  /** The loss on the validation part. */
  validate(weights: Values): Promise<number>;
  /** The weights as a network file holds them. */
  finish(weights: Values): Promise<Values>;
  release(): Promise<void>;
}

const VALIDATION_WINDOWS = 2048;
const VALIDATION_SHARDS = 64;
const WARM_UP_STEPS = 30;
/** The rate has halved by then. It does not depend on `steps`, so a run can be resumed with more of them. */
const HALVING_STEPS = 2500;

/** The paper's: the mid-price trend alone. */
function publishedRecipe(data: SplitData, { learningRate }: Settings, classifier: Classifier): Recipe {
  return {
    ...trendTask(data.training),
    learningRate: () => learningRate,
    validate: async (weights) => (await classifier.predict(weights, data.validation, VALIDATION_WINDOWS)).loss,
    finish: async (weights) => weights,
    release: async () => {},
  };
}

async function robustRecipe(data: SplitData, { learningRate, seed, threads, batch }: Settings): Promise<Recipe> {
  const { loss, batch: draw } = realismTask(data.validation);
  const count = Math.min(VALIDATION_SHARDS, Math.ceil(data.validation.labels.length / WINDOW_ROWS));
  const shards = Array.from({ length: count }, (_, shard) => draw(new Random(seed, "validation", shard)));
  const workers = Math.min(threads, batch / SHARD_WINDOWS);
  const program = await compileOnWorkers({ loss: loss(declareParameters().parameter) }, workers);
  return {
    ...realismTask(data.training),
    learningRate: (step) =>
      (learningRate * Math.min(1, (step + 1) / WARM_UP_STEPS)) / (1 + (step / HALVING_STEPS) ** 2),
    validate: async (weights) =>
      mean(await Promise.all(shards.map(async (shard) => (await program.run({ ...weights, ...shard })).loss[0]))),
    finish: async (weights) => ({ ...weights, [SCALING]: await fitScaling(weights, data.training) }),
    release: program.release,
  };
}

export async function openRecipe(data: SplitData, settings: Settings, classifier: Classifier): Promise<Recipe> {
  return settings.protocol === "robust" ? robustRecipe(data, settings) : publishedRecipe(data, settings, classifier);
}
