import type { Parameter } from "../../nn/parameters.js";
import type { Tensor, Values } from "../../nn/tensor.js";
import { concatenate } from "../../stats/arrays.js";
import { mean, sum } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import type { FitSettings } from "../generator.js";
import type { Plan } from "../learned/learned.js";
import type { Split } from "../learned/split.js";
import { shardsOf } from "../learned/stages.js";
import { HELD_OUT_MESSAGES, heldOutLoss, splitEvents, stageOf } from "../tokens/learning.js";
import type { Codec, Lobs5Config } from "./config.js";
import {
  batchOf,
  booksBefore,
  type Examples,
  examplesOf,
  predictedMessages,
  readFields,
  type Window,
} from "./examples.js";
import { FIELDS, PREDICTED, REFERENCE } from "./fields.js";
import { fitScales } from "./image.js";
import { loss } from "./network.js";
import { fitVocabulary, logFrequencies } from "./vocabulary.js";

/** Messages in a shard, where the batch allows. A smaller one stays in the processor's cache. */
const SHARD_MESSAGES = 128;
/** The reference only breaks ties between orders of one price and size, so it gets less of a small network. */
const REFERENCE_WEIGHT = 0.2;
/** The masked form needs a pass for each token, so it is checked on fewer messages. */
const MASKED_HELD_OUT_MESSAGES = 64;

function positionWeights(scale: number, reference: number): number[] {
  return Array.from({ length: FIELDS }, (_, position) =>
    PREDICTED.includes(position) ? scale * (position < REFERENCE ? 1 : reference) : 0,
  );
}

/** Groups of windows, spread over the data, that predict every token of some messages once. */
function heldOutWindows(count: number, { form, context }: Lobs5Config, size: number): Window[][] {
  const wanted = form === "masked" ? MASKED_HELD_OUT_MESSAGES : Math.min(count, HELD_OUT_MESSAGES) / context;
  const length = size * Math.ceil(wanted / size);
  const starts = Array.from({ length }, (_, i) => Math.floor((i * Math.max(1, count - context)) / length));
  const windows = starts.flatMap((start) => (form === "masked" ? PREDICTED : [0]).map((masked) => ({ start, masked })));
  return Array.from({ length: windows.length / size }, (_, i) => windows.slice(i * size, (i + 1) * size));
}

function frequencyLoss({ tokens }: Examples, messages: readonly number[], { vocabulary }: Codec): number {
  const logs = vocabulary.map(logFrequencies);
  return -mean(messages.map((n) => sum(PREDICTED.map((position) => logs[position][tokens[n * FIELDS + position]]))));
}

export async function plan(split: Split, config: Lobs5Config, settings: FitSettings): Promise<Plan<Codec>> {
  const events = splitEvents(split, settings);
  const { sizes } = events;
  const codec: Codec = {
    sizes,
    frequencyLoss: 0,
    vocabulary: fitVocabulary(concatenate(events.training.map((each) => readFields(each, sizes.lot)))),
    scales: fitScales(events.training.flatMap(booksBefore), sizes.typical),
  };
  const [training, heldOut] = [examplesOf(events.training, codec), examplesOf(events.heldOut, codec)];
  const { shards, size } = shardsOf(config.batch, Math.ceil(SHARD_MESSAGES / config.context));
  const shardLoss = (parameter: Parameter): Tensor => loss({ parameter, config, codec }, size);
  /** Of a message that one window predicts: all of it, or one token. */
  const share = config.form === "masked" ? 1 / PREDICTED.length : 1;

  const groups = heldOutWindows(heldOut.books.length, config, size);
  const checked = groups.flat().flatMap((window) => predictedMessages(window, config, heldOut.books.length));
  codec.frequencyLoss = frequencyLoss(heldOut, checked, codec);
  const plain = { config, codec, weights: positionWeights(1, 1) };
  const batches = groups.map((windows) => batchOf(heldOut, windows, plain));
  const { measure, release } = await heldOutLoss(shardLoss, batches, checked.length * share);

  const predicted = size * (config.form === "masked" ? share : config.context);
  const weighted = { config, codec, weights: positionWeights(1 / predicted, REFERENCE_WEIGHT) };
  const batch = (random: Random): Values => {
    const windows = Array.from({ length: size }, () => ({
      start: random.integer(Math.max(1, training.books.length - config.context + 1)),
      masked: PREDICTED[random.integer(PREDICTED.length)],
    }));
    return batchOf(training, windows, weighted);
  };
  return { codec, stages: [stageOf(config, { loss: shardLoss, batch, shards, heldOut: measure })], release };
}
