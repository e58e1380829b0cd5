// The `robust` network's task. A shard holds R real windows of one instrument and a distorted copy of each. Beside the
// paper's LSTM, two heads read the trunk. They are linear, so the mean over time keeps all that they learn.
import { toTicks } from "../../market/ticks.js";
import { SCALING, trendHead, trunk } from "../../measures/lob-id/network/deeplob.js";
import { CLASSES, COLUMNS, DIMENSIONS, WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import type { Examples, Group } from "../../measures/lob-id/network/examples.js";
import { drawDepth, emptyBatch, features, SHARD_WINDOWS, type Task } from "../../measures/lob-id/network/fit.js";
import { SUMMARIES, summarise } from "../../measures/lob-id/network/summaries.js";
import { crossEntropy } from "../../nn/layers.js";
import * as op from "../../nn/ops/index.js";
import { type Parameter, zeros } from "../../nn/parameters.js";
import { constant, input, type Tensor, type Values } from "../../nn/tensor.js";
import { concatenate } from "../../stats/arrays.js";
import { pickByWeight } from "../../stats/categorical.js";
import { sum } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import { DISTORTIONS, type Distortion } from "../../studies/distortions.js";
import { inTwoStreams } from "./two-streams.js";

const REAL = SHARD_WINDOWS / 2;
const WINDOW_SIZE = WINDOW_ROWS * COLUMNS;
const TREND_WEIGHT = 0.25;
const SUMMARY_WEIGHT = 5;

interface Lesson {
  distortion: Distortion;
  /** Its share of the shards, in proportion. */
  weight: number;
  /** Strengths are log-uniform between these. They are weak, since an obvious fault teaches nothing. */
  strengths: [number, number];
}

function lesson(name: string, weight: number, ...strengths: [number, number]): Lesson {
  const distortion = DISTORTIONS.find((other) => other.name === name && !other.heldOut);
  if (!distortion) throw new Error(`No network may train on "${name}".`);
  return { distortion, weight, strengths };
}

/** None moves prices: a detector of weak moves answers less to strong ones, and MIND should rise with them. */
const LESSONS = [
  lesson("time-reversal", 10, 1, 1),
  lesson("deep-book", 5, 0.15, 1),
  lesson("row-deletion", 1, 0.1, 0.6),
  lesson("row-shuffle", 1, 0.02, 0.06),
];

/** Each is a matrix [96, outputs]. */
export const HEADS = { distortions: "distortions.weight", summaries: "summaries.weight" };

function drawByWeight<Item>(items: readonly Item[], weightOf: (item: Item) => number, random: Random): Item {
  const weights = items.map(weightOf);
  return items[pickByWeight(weights, random.uniform() * sum(weights))];
}

/** So that a small instrument is not lost beside a large one. */
export const groupWeight = ({ count }: Group): number => Math.sqrt(count);

/** The cross-entropy of picking each copy out of itself and the R real windows, by their scores [2R, 1]. */
function oddOneOut(scores: Tensor): Tensor {
  const real = op.broadcast(op.transpose(op.slice(scores, 0, 0, REAL)), [REAL, REAL]);
  const choices = op.concat([op.slice(scores, 0, REAL, SHARD_WINDOWS), real], 1); // [R, 1 + R]
  return crossEntropy(choices, constant(new Float32Array(1 + REAL).fill(1, 0, 1)));
}

/** Errors [R · T, summaries] count about their mean, which leaves each instrument its own level, and linearly when large. */
function summaryLoss(errors: Tensor): Tensor {
  const centred = op.sub(errors, op.mean(errors, [0], true));
  return op.mean(op.sub(op.sqrt(op.add(op.square(centred), 1)), 1));
}

function realismLoss(parameter: Parameter): Tensor {
  const { rows, means } = trunk(inTwoStreams(parameter), features);
  const head = (name: string, x: Tensor, outputs: number): Tensor =>
    op.linear(x, parameter(name, [DIMENSIONS, outputs], zeros));
  const real = op.reshape(op.slice(rows, 0, 0, REAL), [-1, DIMENSIONS]); // [R · T, 96]

  const everyScore = head(HEADS.distortions, means, LESSONS.length);
  const scores = op.linear(everyScore, input("lesson", [LESSONS.length, 1]));
  const errors = op.sub(head(HEADS.summaries, real, SUMMARIES), input("summaries", [REAL * WINDOW_ROWS, SUMMARIES]));
  const trend = crossEntropy(trendHead(parameter, real), input("targets", [REAL, CLASSES]));
  return op.add(oddOneOut(scores), op.add(op.mul(summaryLoss(errors), SUMMARY_WEIGHT), op.mul(trend, TREND_WEIGHT)));
}

function drawShard(examples: Examples, random: Random): Values {
  const { first, count, scalesAt } = drawByWeight(examples.groups, groupWeight, random);
  const chosen = Array.from({ length: REAL }, () => first + random.integer(count));
  const levels = drawDepth(Math.min(...chosen.map(examples.levelsOf)), random);
  const { write } = scalesAt(levels);
  const real = chosen.map((index) => toTicks(examples.windowOf(index), 1, levels));

  const taught = drawByWeight(
    LESSONS,
    ({ distortion, weight }) => (distortion.deep && levels < 2 ? 0 : weight),
    random,
  );
  const [weakest, strongest] = taught.strengths;
  const strength = weakest * (strongest / weakest) ** random.uniform();
  const copies = taught.distortion.apply(real, strength, { priceDeviation: 0, random });

  const batch = emptyBatch();
  for (const [slot, window] of [...real, ...copies].entries()) write(window, 0, WINDOW_ROWS, batch, slot * WINDOW_SIZE);
  const targets = new Float32Array(REAL * CLASSES);
  for (const [slot, index] of chosen.entries()) targets[slot * CLASSES + examples.labels[index]] = 1;
  return {
    features: batch,
    targets,
    lesson: Float32Array.from(LESSONS, (other) => Number(other === taught)),
    summaries: concatenate(real.map((window, slot) => summarise(window, batch.subarray(slot * WINDOW_SIZE)))),
  };
}

export function realismTask(examples: Examples): Task {
  return {
    trains: (name) => name !== SCALING,
    loss: realismLoss,
    batch: (random) => drawShard(examples, random),
  };
}
