// The network during sampling. All rollouts of a batch are at the same position of a message.
import { compile } from "../../nn/compile.js";
import * as op from "../../nn/ops/index.js";
import { input, type Tensor } from "../../nn/tensor.js";
import type { Predictor } from "../tokens/sampler.js";
import { compileStepper } from "../tokens/stepper.js";
import { FIELDS } from "./fields.js";
import { SUMMARY } from "./image.js";
import { causalFeatures, headOutputs, maskedFeatures, type Network, readBooks } from "./network.js";
import { HIDDEN, MASK } from "./vocabulary.js";

export interface Cue {
  /** The embedding row of the token before the one to predict. */
  previous: number;
  /** The book before the message. */
  image: Float32Array;
  /** False where the token is known already. */
  wanted: boolean;
}

function oneStep(network: Network, batch: number): Tensor {
  const features = causalFeatures(
    network,
    input("tokens", [batch, 1]),
    input("books", [batch, 1, network.config.width]),
  );
  return headOutputs(network, op.pick(features, 1, 0));
}

/** The book's branch takes one step a message, and the rest one a token. */
async function causalPredictor(network: Network, batch: number): Promise<Predictor<Cue>> {
  const bookBranch = await compileStepper((memory) => readBooks({ ...network, memory }, batch, 1));
  const rest = await compileStepper((memory) => oneStep({ ...network, memory }, batch));
  const cells = SUMMARY + network.config.image;
  const [tokens, images] = [new Float32Array(batch), new Float32Array(batch * cells)];
  let books: Float32Array;
  let steps = 0;
  return {
    async predict(cues) {
      const position = steps++ % FIELDS;
      for (const [i, cue] of cues.entries()) {
        tokens[i] = cue?.previous ?? HIDDEN;
        if (cue && position === 0) images.set(cue.image, i * cells);
      }
      if (position === 0) books = await bookBranch.step({ images });
      return rest.step({ tokens, books, position: Float32Array.of(position) });
    },
    async release() {
      await Promise.all([bookBranch.release(), rest.release()]);
    },
  };
}

/** The whole network runs over the whole context for each token that is drawn. */
async function maskedPredictor(network: Network, batch: number): Promise<Predictor<Cue>> {
  const { context, image } = network.config;
  const program = await compile({ output: headOutputs(network, maskedFeatures(network, batch)) });
  const [length, cells] = [context * FIELDS, SUMMARY + image];
  const [tokens, images] = [new Float32Array(batch * length).fill(HIDDEN), new Float32Array(batch * context * cells)];
  let steps = 0;
  return {
    async predict(cues) {
      const position = steps++ % FIELDS;
      for (const [i, cue] of cues.entries()) {
        if (!cue) continue;
        const own = tokens.subarray(i * length, (i + 1) * length);
        const last = length - FIELDS;
        if (position === 0) {
          own.copyWithin(0, FIELDS).fill(HIDDEN, last);
          const books = images.subarray(i * context * cells, (i + 1) * context * cells);
          books.copyWithin(0, cells).set(cue.image, books.length - cells);
        }
        own[last + position - 1] = cue.previous;
        own[last + position] = MASK;
      }
      if (!cues.some((cue) => cue?.wanted)) return new Float32Array(0);
      return (await program.run({ tokens, images, position: Float32Array.of(position) })).output;
    },
    release: program.release,
  };
}

export function openPredictor(network: Network, batch: number): Promise<Predictor<Cue>> {
  return (network.config.form === "masked" ? maskedPredictor : causalPredictor)(network, batch);
}
