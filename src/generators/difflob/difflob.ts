// DiffLOB (Wang and Ventre 2026, arXiv 2602.03776): a diffusion model of windows of books, given the past and a regime.
import { z } from "zod";
import { InputError } from "../../common/input-error.js";
import { Random } from "../../stats/random.js";
import { SCHEDULE, upTo } from "../learned/config.js";
import { type LearnedModel, learnedGenerator } from "../learned/learned.js";
import { openScales } from "../learned/scale.js";
import { rowCount } from "../learned/split.js";
import { type Stage, shardsOf } from "../learned/stages.js";
import { openBooks } from "./books.js";
import { diffusionLoss, STEPS } from "./diffusion.js";
import { fitCodec, shardMaker, TOLD, windowStarts } from "./examples.js";
import { type Codec, codecSchema } from "./frames.js";
import { CONTROL, type Sizes } from "./network.js";
import { parseRequest, type Request } from "./regimes.js";
import { bookSampler, windowsAtOnce } from "./sampler.js";

const configSchema = z
  .object({
    ...SCHEDULE,
    width: upTo(1024),
    embedding: upTo(1024),
    blocks: upTo(64),
    /** Of GroupNorm. */
    groups: upTo(1024),
    /** Rows in a window, and in the past that it is given. */
    context: upTo(4096).min(2),
    /** The control stage's steps, as a share of `steps`, which are the backbone's. At 0 there are no control modules. */
    controlShare: z.number().min(0).max(10),
    samplingSteps: upTo(STEPS),
  })
  .refine(({ width, groups }) => width % groups === 0, "The width must be a multiple of the groups");

type Config = z.infer<typeof configSchema>;

const GUIDANCE = 1.5;
const MOST_GUIDANCE = 20;
/** Batches of held-out windows; fewer for a short run, which they would outweigh. */
const HELD_OUT_BATCHES = 16;

function sizesOf(config: Config, { levels }: Codec, controlled = config.controlShare > 0): Sizes {
  return { ...config, levels, controlled };
}

function guidanceOf(request: Request, guidance: number | undefined): number {
  const guided = request !== "history" && request !== "null";
  if (guidance === undefined) return guided ? GUIDANCE : 1;
  if (!guided) throw new InputError("--guidance strengthens a regime. Name one with --regime, such as trend=high.");
  if (guidance > 0 && guidance <= MOST_GUIDANCE) return guidance;
  throw new InputError(`--guidance is ${guidance}, expected a number above 0, up to ${MOST_GUIDANCE}.`);
}

export const model: LearnedModel<Config, Codec> = {
  name: "difflob",
  makes: "books",
  sampleOptions: ["regime", "guidance"],
  config: configSchema,
  codec: codecSchema,
  presets: {
    small: {
      width: 16,
      embedding: 32,
      blocks: 4,
      groups: 2,
      context: 32,
      samplingSteps: 16,
      steps: 7000,
      controlShare: 0.15,
      batch: 16,
      learningRate: 0.006,
    },
    published: {
      width: 128,
      embedding: 128,
      blocks: 16,
      groups: 8,
      context: 32,
      samplingSteps: STEPS,
      steps: 100_000,
      controlShare: 1,
      batch: 128,
      learningRate: 0.0001,
    },
  },

  async plan(data, config, { seed, onNote }) {
    const { context, batch, learningRate } = config;
    const all = [...data.training, ...data.heldOut];
    const levels = all.reduce((least, each) => Math.min(least, each.levels), Number.POSITIVE_INFINITY);
    const [training, heldOut] = [data.training, data.heldOut].map((part) =>
      part.map((each) => openBooks(each, levels)),
    );
    const closed = rowCount(all) - rowCount([...training, ...heldOut]);
    if (closed > 0) onNote?.(`Rows left out for a crossed or one-sided book: ${closed}.`);
    const codec = fitCodec(training, levels, context);
    const scales = openScales(codec.quantiles);
    const drawTraining = shardMaker(training, windowStarts(training, context, "training part"), scales, {
      levels,
      context,
    });
    const drawHeldOut = shardMaker(heldOut, windowStarts(heldOut, context, "held-out last eighth"), scales, {
      levels,
      context,
    });
    const { shards, size } = shardsOf(batch, windowsAtOnce(config));
    const checks = Math.min(HELD_OUT_BATCHES, Math.ceil(config.steps / 100)) * shards;
    const fixed = Array.from({ length: checks }, (_, i) =>
      drawHeldOut(new Random(seed, "held out", i), size, TOLD.backbone),
    );
    const stage = (name: string, steps: number, controlled: boolean): Stage => ({
      ...{ name, steps, shards, heldOut: fixed },
      learningRate: controlled ? learningRate / 2 : learningRate,
      loss: (parameter) => diffusionLoss(parameter, sizesOf(config, codec, controlled), size),
      batch: (random) => drawTraining(random, size, controlled ? TOLD.control : TOLD.backbone),
      trains: (weight) => weight.startsWith(CONTROL) === controlled,
      adam: { clipNorm: 1, beta2: 0.99 },
    });
    const stages = [
      stage("Backbone", config.steps, false),
      stage("Control", Math.ceil(config.controlShare * config.steps), true),
    ];
    return { codec, stages: stages.filter(({ steps }) => steps > 0) };
  },

  declare: (parameter, config, codec) => diffusionLoss(parameter, sizesOf(config, codec), 1),
  async open({ weights, config, codec }, { regime, guidance }) {
    const request = parseRequest(regime);
    const sampling = { ...config, ...sizesOf(config, codec), guidance: guidanceOf(request, guidance) };
    return bookSampler(weights, sampling, codec, request);
  },
};

export const generator = learnedGenerator(model);
