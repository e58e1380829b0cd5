// LOBGAN (Coletta et al. 2022, arXiv 2210.09897): a conditional WGAN-GP that draws the next order from the recent states.
import { z } from "zod";
import { InputError } from "../../common/input-error.js";
import { hasMessages } from "../../market/tape.js";
import { compile } from "../../nn/compile.js";
import { declareParameters, type Parameter } from "../../nn/parameters.js";
import type { Tensor } from "../../nn/tensor.js";
import { listEvents, trainingFlow } from "../events.js";
import { SCHEDULE, upTo } from "../learned/config.js";
import { type LearnedModel, learnedGenerator } from "../learned/learned.js";
import { type Stage, shardsOf } from "../learned/stages.js";
import { inferLot } from "../sizes.js";
import { type Codec, Coder, codecSchema, fitCodec } from "./codec.js";
import { Examples, unrolledCount } from "./examples.js";
import { readHistory } from "./history.js";
import { adversarialLoss, generatorNetwork, type Sizes, statesInput } from "./network.js";
import { orderSampler } from "./sampler.js";

const LEAST_EVENTS = 1000;
const LEAST_HELD_OUT = 50;
const SHARD_ORDERS = 64;

const configSchema = z.object({
  ...SCHEDULE,
  /** Of the LSTMs, and the length of the noise. */
  width: upTo(1024),
  /** States that the LSTMs read. */
  context: upTo(4096),
  /** Steps of the critic for each of the generator. */
  criticSteps: upTo(100),
  /** The most orders that the generator makes in a row in training. It grows to this from 1. */
  unroll: upTo(100),
  /** The weight of the kind's cross-entropy in the generator's loss. 0 leaves the paper's loss. */
  kindLoss: z.number().min(0).max(100).default(0),
});

type Config = z.infer<typeof configSchema>;

function sizesOf(config: Config, { kinds }: Codec): Sizes {
  return { ...config, kinds };
}

function generatorOn(parameter: Parameter, sizes: Sizes, batch: number): Tensor {
  return generatorNetwork(parameter, sizes, statesInput("states", sizes, batch)).scores;
}

export const model: LearnedModel<Config, Codec> = {
  name: "lobgan",
  makes: "messages",
  config: configSchema,
  codec: codecSchema,
  presets: {
    small: {
      width: 32,
      context: 30,
      criticSteps: 1,
      unroll: 5,
      kindLoss: 3,
      steps: 12_000,
      batch: 128,
      learningRate: 0.002,
    },
    published: {
      width: 64,
      context: 30,
      criticSteps: 5,
      unroll: 5,
      kindLoss: 0,
      steps: 200_000,
      batch: 256,
      learningRate: 0.0001,
    },
  },

  async plan(data, config, settings) {
    const { steps, learningRate, criticSteps, unroll, kindLoss } = config;
    const { sequences } = trainingFlow(data.training, LEAST_EVENTS, settings);
    const lot = inferLot(sequences);
    const histories = sequences.map((events) => readHistory(events, lot));
    const codec = fitCodec(
      histories.flatMap(({ observed }) => observed),
      histories.flatMap(({ states }) => states),
      lot,
    );
    const later = data.heldOut.filter(hasMessages).map((flow) => readHistory(listEvents(flow), lot));
    const sizes = sizesOf(config, codec);
    const coder = new Coder(codec);
    const [training, heldOut] = [histories, later].map((each) => new Examples(each, coder, sizes));
    if (Math.min(training.places.length, heldOut.places.length) < LEAST_HELD_OUT) {
      throw new InputError(
        `Too little data: ${training.places.length} orders to train on and ${heldOut.places.length} in the held-out last eighth. Each needs ${LEAST_HELD_OUT}.`,
      );
    }

    const { shards, size } = shardsOf(config.batch, SHARD_ORDERS);
    const [unrolling, checking] = await Promise.all(
      [unrolledCount(size), size].map((batch) =>
        compile({ scores: generatorOn(declareParameters().parameter, sizes, batch) }),
      ),
    );
    const stage: Stage = {
      ...{ name: "Training", steps, shards, learningRate },
      // Without momentum, a step that gives the generator no gradient leaves it where it is.
      adam: { beta1: 0, beta2: 0.9 },
      loss: (parameter) => adversarialLoss(parameter, sizes, size),
      async batch(random, step, _, weights) {
        const unrolled = random.integer(1 + Math.floor((unroll * step) / steps));
        const turn = Float32Array.of(Number(step % criticSteps === criticSteps - 1));
        const likelihood = new Float32Array(size).fill(kindLoss, unrolled > 0 ? unrolledCount(size) : 0);
        return { ...(await training.shard(size, unrolled, random, unrolling, weights)), turn, likelihood };
      },
      heldOut: (weights) => heldOut.mismatch(checking, size, weights, settings.seed),
    };
    const release = async (): Promise<void> => {
      await unrolling.release();
      await checking.release();
    };
    return { codec, stages: [stage], release };
  },

  declare: (parameter, config, codec) => generatorOn(parameter, sizesOf(config, codec), 1),
  open: async ({ weights, config, codec }) => orderSampler(weights, sizesOf(config, codec), codec),
};

export const generator = learnedGenerator(model);
