// Turns noise into windows of frames, several at a time.
import { compile } from "../../nn/compile.js";
import * as op from "../../nn/ops/index.js";
import { frozen } from "../../nn/parameters.js";
import { input, sizeOf, type Values } from "../../nn/tensor.js";
import type { Random } from "../../stats/random.js";
import { samplingSteps, stepBack, stepFeatures, windowShape } from "./diffusion.js";
import { denoise, modulation, type Prediction, type Sizes, STEP_FEATURES } from "./network.js";

export interface Sampling extends Sizes {
  samplingSteps: number;
  /** w in w · (prediction with the regime) + (1 − w) · (prediction without). At 1 the second is not computed. */
  guidance: number;
}

export interface Denoiser {
  /** One window for each stream of random numbers, given `conditionInputs` for as many, with the regime and without. */
  draw(conditions: Values, unguided: Values, randoms: readonly Random[]): Promise<Float32Array[]>;
  release(): Promise<void>;
}

const WITHOUT = "without ";

function renamed<Value>(values: Record<string, Value>, prefix: string): Record<string, Value> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [prefix + name, value]));
}

export async function createDenoiser(weights: Values, sampling: Sampling, batch: number): Promise<Denoiser> {
  const { guidance, levels } = sampling;
  const parameter = frozen(weights);
  const shape = windowShape(sampling, batch);
  const parts = modulation(parameter, sampling, batch);
  const predictFrom = (prefix: string): Prediction => {
    const given = Object.entries(parts).map(([name, part]) => [name, input(prefix + name, part.shape)]);
    return denoise(
      parameter,
      sampling,
      input("noisy", shape),
      input("step", [1, STEP_FEATURES]),
      Object.fromEntries(given),
    );
  };
  const [told, untold] = [predictFrom(""), guidance === 1 ? undefined : predictFrom(WITHOUT)];
  const [velocity, marks] = (["velocity", "marks"] as const).map((name) =>
    untold ? op.add(op.mul(told[name], guidance), op.mul(untold[name], 1 - guidance)) : told[name],
  );
  const [modulate, predict] = [await compile(parts), await compile({ velocity, chances: op.softmax(marks) })];

  const steps = samplingSteps(sampling.samplingSteps);
  const features = steps.map((k) => stepFeatures([k]));
  const length = sizeOf(shape) / batch;
  const part = (all: Float32Array, item: number): Float32Array =>
    all.subarray((item * all.length) / batch, ((item + 1) * all.length) / batch);
  return {
    async draw(conditions, unguided, randoms) {
      const modulated = {
        ...(await modulate.run(conditions)),
        ...(untold && renamed(await modulate.run(unguided), WITHOUT)),
      };
      const noisy = new Float32Array(batch * length).map((_, i) => randoms[Math.floor(i / length)].normal());
      for (const [i, k] of steps.entries()) {
        const all = await predict.run({ ...modulated, noisy, step: features[i] });
        for (const [item, random] of randoms.entries()) {
          const predicted = { velocity: part(all.velocity, item), chances: part(all.chances, item) };
          stepBack(part(noisy, item), predicted, [k, steps[i + 1]], levels, random);
        }
      }
      return randoms.map((_, item) => part(noisy, item));
    },
    async release() {
      await modulate.release();
      await predict.release();
    },
  };
}
