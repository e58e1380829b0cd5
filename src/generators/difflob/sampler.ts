// Rollouts in step, a window at a time.
import type { Values } from "../../nn/tensor.js";
import type { Sampler } from "../generator.js";
import { openScales } from "../learned/scale.js";
import { conditionInputs } from "./conditions.js";
import { Decoder } from "./decoder.js";
import { createDenoiser, type Denoiser, type Sampling } from "./denoiser.js";
import type { Codec } from "./frames.js";
import type { Request } from "./regimes.js";
import { Trajectory } from "./trajectory.js";

/** Channels × rows in one run of the network, so that its work stays near the processor's cache. */
const VALUES_AT_ONCE = 4096;

export function windowsAtOnce({ width, context }: { width: number; context: number }): number {
  return Math.ceil(VALUES_AT_ONCE / (width * context));
}

export function bookSampler(weights: Values, sampling: Sampling, codec: Codec, request: Request): Sampler {
  const { context, levels } = sampling;
  const decoder = new Decoder(codec, openScales(codec.quantiles));
  const denoisers = new Map<number, Denoiser>();
  const draw = async (group: Trajectory[]): Promise<Float32Array[]> => {
    const denoiser = denoisers.get(group.length) ?? (await createDenoiser(weights, sampling, group.length));
    denoisers.set(group.length, denoiser);
    const told = group.map((each) => each.conditions());
    const untold = told.map(({ past }) => ({ past, outlook: {} }));
    const randoms = group.map(({ random }) => random);
    return denoiser.draw(conditionInputs(told, levels, context), conditionInputs(untold, levels, context), randoms);
  };
  return {
    oracle: request === "future",
    async *sample(batch, rows, repairs) {
      const trajectories = batch.map((rollout) => new Trajectory(rollout, decoder, request, context));
      const size = windowsAtOnce(sampling);
      for (let done = 0; done < rows; done += context) {
        const windows: Float32Array[] = [];
        for (let first = 0; first < batch.length; first += size) {
          windows.push(...(await draw(trajectories.slice(first, first + size))));
        }
        yield trajectories.map((each, i) => each.advance(windows[i], Math.min(context, rows - done), repairs));
      }
    },
    async close() {
      for (const denoiser of denoisers.values()) await denoiser.release();
    },
  };
}
