// LOBCAST's perceptron (Prata et al. 2024), made small, with one hidden layer shared by all horizons.
import type { OnProgress } from "../../common/progress.js";
import { LEVEL_WIDTH } from "../../market/sequence.js";
import { crossEntropy, dense } from "../../nn/layers.js";
import * as op from "../../nn/ops/index.js";
import type { Parameter } from "../../nn/parameters.js";
import { input, type Tensor, type Values } from "../../nn/tensor.js";
import { train } from "../../nn/train.js";
import { mean } from "../../stats/describe.js";
import { macroF1 } from "../../stats/f1.js";
import type { Random } from "../../stats/random.js";
import { fillBatch, type Predict } from "../held-out/predict.js";
import { CLASSES, type Example, HORIZONS, type Scale, WINDOW_ROWS, writeWindow } from "./windows.js";

const HIDDEN = 32;
const BATCH = 64;
export const STEPS = 800;

export interface Task {
  scale: Scale;
  validation: Example[];
  predict: Predict;
}

export function inputSize({ levels }: Scale): number {
  return WINDOW_ROWS * levels * LEVEL_WIDTH;
}

/** [B, inputs] → logits [B, horizons, classes] */
export function trendNetwork(parameter: Parameter, x: Tensor): Tensor {
  const hidden = op.leakyRelu(dense(parameter, "hidden", x, HIDDEN));
  return op.reshape(dense(parameter, "output", hidden, HORIZONS.length * CLASSES), [-1, HORIZONS.length, CLASSES]);
}

/** [horizons][classes] */
export function classCounts(windows: readonly Example[]): number[][] {
  const counts = HORIZONS.map(() => new Array<number>(CLASSES).fill(0));
  for (const { labels } of windows) for (let h = 0; h < labels.length; h++) counts[h][labels[h]]++;
  return counts;
}

export function largest(values: readonly number[]): number {
  return values.indexOf(Math.max(...values));
}

/** Macro-F1 at each horizon. */
export async function judge({ scale, predict }: Task, weights: Values, windows: readonly Example[]): Promise<number[]> {
  const logits = await predict(weights, windows.length, (i, into) => writeWindow(windows[i], scale, into));
  return HORIZONS.map((_, h) => {
    const predictions = windows.map((_, i) => {
      const at = (i * HORIZONS.length + h) * CLASSES;
      return largest([logits[at], logits[at + 1], logits[at + 2]]);
    });
    return macroF1(
      windows.map(({ labels }) => labels[h]),
      predictions,
    );
  });
}

/** The weights with the best validation F1. Classes weigh inversely to their counts. */
export async function fit(
  task: Task,
  windows: readonly Example[],
  seed: number,
  onProgress: OnProgress,
): Promise<Values> {
  const size = inputSize(task.scale);
  const counts = classCounts(windows);
  const x = new Float32Array(BATCH * size);
  const { weights } = await train({
    loss: (parameter) =>
      crossEntropy(
        trendNetwork(parameter, input("x", [BATCH, size])),
        input("targets", [BATCH, HORIZONS.length, CLASSES]),
      ),
    batch(random: Random): Values {
      const targets = new Float32Array(BATCH * HORIZONS.length * CLASSES);
      fillBatch(x, size, 0, BATCH, (i, into) => {
        const window = windows[random.integer(windows.length)];
        writeWindow(window, task.scale, into);
        window.labels.forEach((label, h) => {
          targets[(i * HORIZONS.length + h) * CLASSES + label] = windows.length / (CLASSES * counts[h][label]);
        });
      });
      return { x, targets };
    },
    validate: async (current) => -mean(await judge(task, current, task.validation)),
    steps: STEPS,
    learningRate: (step) => 0.004 * (1 - step / STEPS),
    checkEvery: 100,
    seed,
    onProgress,
  });
  return weights;
}
