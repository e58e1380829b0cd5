import type { Values } from "../../nn/tensor.js";
import type { Predictor } from "../tokens/sampler.js";
import { compileStepper } from "../tokens/stepper.js";
import { logits, type Network } from "./network.js";

export interface Cue {
  token: number;
  /** Before it reads the token, the rollout notes its state, or goes back to the one that it noted. */
  bookmark?: "set" | "return";
}

export async function openPredictor(network: Network, batch: number): Promise<Predictor<Cue>> {
  const stepper = await compileStepper((memory) => logits({ ...network, memory }, batch, 1));
  const tokens = new Float32Array(batch);
  const saved = new Array<Values>(batch);
  const goBack = (i: number): void => {
    for (const [name, state] of Object.entries(stepper.state)) {
      const each = state.length / batch;
      state.set(saved[i][name].subarray(i * each, (i + 1) * each), i * each);
    }
  };
  return {
    predict(cues) {
      for (const [i, cue] of cues.entries()) {
        tokens[i] = cue?.token ?? 0;
        if (cue?.bookmark === "set") saved[i] = stepper.state;
        if (cue?.bookmark === "return") goBack(i);
      }
      return stepper.step({ tokens });
    },
    release: stepper.release,
  };
}
