import type { OnProgress } from "../../common/progress.js";
import { crossEntropy } from "../../nn/layers.js";
import { constant, input, type Values } from "../../nn/tensor.js";
import { train } from "../../nn/train.js";
import type { Discriminator } from "../../result/result.js";
import { rocAuc } from "../../stats/auc.js";
import { mean } from "../../stats/describe.js";
import { Random } from "../../stats/random.js";
import type { Rollout, Sides } from "../held-out/pieces.js";
import { fillBatch, type Predict, withPredictor } from "../held-out/predict.js";
import { CHANGE_WIDTH } from "./changes.js";
import { discriminatorNetwork } from "./network.js";
import { type Block, type Split, splitForDiscriminator } from "./split.js";

/** A step takes about 2 ms, too little to gain from worker threads. */
const BATCH = 64;
const STEPS = 3000;
const MOST_VALIDATION_WINDOWS = 512;
const FEWEST_WINDOWS = { train: 20, validation: 5, test: 15 };

export interface DiscriminatorOptions {
  seed: number;
  resamples: number;
  onProgress?: OnProgress;
}

export interface Discriminated {
  result: Discriminator;
  /** The log odds of "real" for each held-out window, by block. Block i of both sides covers the same prompts or stretch. */
  outputs: Sides<Float64Array[]>;
}

/** Each disjoint window of `size` values, as a view that runs on to the end of its piece. */
function windowsOf(blocks: Block[], side: keyof Block, size: number): Float32Array[] {
  return blocks
    .flatMap((block) => block[side])
    .flatMap((piece) => Array.from({ length: Math.floor(piece.length / size) }, (_, i) => piece.subarray(i * size)));
}

async function logOdds(predict: Predict, weights: Values, windows: Float32Array[]): Promise<Float64Array> {
  const logits = await predict(weights, windows.length, (i, into) => into.set(windows[i].subarray(0, into.length)));
  return Float64Array.from(windows, (_, i) => logits[2 * i + 1] - logits[2 * i]);
}

/** ln(1 + eˣ) */
function softplus(x: number): number {
  return Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
}

async function fit(split: Split, predict: Predict, options: DiscriminatorOptions): Promise<Values> {
  const size = split.steps * CHANGE_WIDTH;
  const classes = ["generated", "real"] as const;
  const training = classes.map((side) => windowsOf(split.train, side, size));
  const validation = classes.map((side) =>
    new Random(options.seed, "discriminator validation")
      .shuffle(windowsOf(split.validation, side, size))
      .slice(0, MOST_VALIDATION_WINDOWS),
  );
  // Examples alternate between generated and real.
  const targets = constant(Array.from({ length: BATCH / 2 }, () => [1, 0, 0, 1]).flat(), [BATCH, 2]);
  const { weights } = await train({
    seed: options.seed,
    onProgress: options.onProgress,
    stage: "Training the discriminator",
    loss: (parameter) =>
      crossEntropy(discriminatorNetwork(parameter, input("x", [BATCH, split.steps, CHANGE_WIDTH])), targets),
    batch(random: Random): Values {
      const x = new Float32Array(BATCH * size);
      fillBatch(x, size, 0, BATCH, (i, into) => {
        const window = training[i % 2][random.integer(training[i % 2].length)];
        // A random shift within the piece keeps the network from learning windows by heart.
        const from = CHANGE_WIDTH * random.integer(Math.min(size, window.length - size) / CHANGE_WIDTH + 1);
        into.set(window.subarray(from, from + size));
      });
      return { x };
    },
    async validate(current: Values): Promise<number> {
      const generated = await logOdds(predict, current, validation[0]);
      const real = await logOdds(predict, current, validation[1]);
      return (mean(generated.map(softplus)) + mean(real.map((odds) => softplus(-odds)))) / 2;
    },
    steps: STEPS,
    learningRate: 0.003,
    adam: { clipNorm: 1, weightDecay: 0.3 },
    checkEvery: 50,
    patience: 10,
  });
  return weights;
}

function shortfall(split: Split): string | undefined {
  for (const role of ["train", "validation", "test"] as const) {
    for (const side of ["real", "generated"] as const) {
      const count = windowsOf(split[role], side, split.steps * CHANGE_WIDTH).length;
      if (count < FEWEST_WINDOWS[role]) {
        return `its ${role} set needs ${FEWEST_WINDOWS[role]} ${side} windows of ${split.steps} book changes, and has ${count}`;
      }
    }
  }
  return undefined;
}

/** Trains a network to tell real from generated book changes, and judges it on blocks that it never saw. */
export async function discriminate(
  real: readonly Rollout[],
  generated: readonly Rollout[],
  options: DiscriminatorOptions,
): Promise<Discriminated | { why: string }> {
  const split = splitForDiscriminator(real, generated, options.seed);
  if (!split) return { why: "the book changes too few times in most sequences of one side" };
  const why = shortfall(split);
  if (why) return { why };

  const size = split.steps * CHANGE_WIDTH;
  const count = (blocks: Block[]): number =>
    windowsOf(blocks, "real", size).length + windowsOf(blocks, "generated", size).length;
  return withPredictor(discriminatorNetwork, [split.steps, CHANGE_WIDTH], async (predict) => {
    const weights = await fit(split, predict, options);
    const outputs: Discriminated["outputs"] = { real: [], generated: [] };
    for (const block of split.test) {
      for (const side of ["real", "generated"] as const) {
        outputs[side].push(await logOdds(predict, weights, windowsOf([block], side, size)));
      }
    }
    const blocks = outputs.real.map((positive, i) => ({ positive, negative: outputs.generated[i] }));
    const auc = rocAuc(blocks, options.resamples, new Random(options.seed, "discriminator interval"));
    return { result: { auc, trainExamples: count(split.train), testExamples: count(split.test) }, outputs };
  });
}
