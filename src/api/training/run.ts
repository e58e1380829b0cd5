import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { InputError } from "../../common/input-error.js";
import { VERSION } from "../../common/version.js";
import type { DataInput } from "../../formats/dataset.js";
import { CLASSES } from "../../measures/lob-id/network/dimensions.js";
import { rowsOf } from "../../measures/lob-id/network/examples.js";
import { createClassifier, type Predictions, SHARD_WINDOWS } from "../../measures/lob-id/network/fit.js";
import { checkWeights, loadNetwork, saveNetwork } from "../../measures/lob-id/network/network-file.js";
import { loadCheckpoint, type RunIdentity, saveCheckpoint } from "../../nn/checkpoint.js";
import { currentDevice } from "../../nn/device.js";
import { type Trained, type TrainingState, train } from "../../nn/train.js";
import { macroF1 } from "../../stats/f1.js";
import type { ClassScores, TrainOptions, TrainResult } from "../train.js";
import { type RealData, readInstruments } from "./read-instruments.js";
import { openRecipe, type Recipe } from "./recipes.js";
import { CHECK_EVERY, CLIP_NORM, checkOutput, keptFile, type Settings, settingsOf } from "./settings.js";
import { Shelf } from "./shelf.js";

const TEST_WINDOWS = 8192;

interface Run {
  settings: Settings;
  recipe: Recipe;
  checkpoint: string;
  identity: RunIdentity;
  resume?: TrainingState;
}

function classScores(labels: readonly number[], predicted: readonly number[]): ClassScores {
  const accuracy = labels.filter((label, i) => label === predicted[i]).length / labels.length;
  return { accuracy, macroF1: macroF1(labels, predicted) };
}

function testScores({ labels, predicted }: Predictions): TrainResult["test"] {
  const counts = Array.from({ length: CLASSES }, (_, kind) => labels.filter((label) => label === kind).length);
  const commonest = new Array(labels.length).fill(counts.indexOf(Math.max(...counts)));
  return { ...classScores(labels, predicted), windows: labels.length, majority: classScores(labels, commonest) };
}

function notesOf({ notes, examples: { tooShort, unlabelled } }: RealData): string[] {
  return [
    ...notes,
    ...tooShort.map((name) => `${name} is too short to train on, and was left out.`),
    ...(unlabelled > 0 ? [`${unlabelled} windows were left out, since a book in or after them is empty.`] : []),
  ];
}

function optimise({ settings, recipe, checkpoint, identity, resume }: Run): Promise<Trained> {
  const { out, name, protocol, keepEvery, minutes } = settings;
  const { steps, patience, seed, threads, signal, onProgress } = settings;
  return train({
    ...recipe,
    ...{ steps, patience, seed, threads, signal, onProgress, resume },
    shards: settings.batch / SHARD_WINDOWS,
    adam: { clipNorm: CLIP_NORM },
    seconds: minutes && 60 * minutes,
    checkEvery: CHECK_EVERY,
    async onCheckpoint(state: TrainingState): Promise<void> {
      const { step, weights } = state;
      if (keepEvery && step > 0 && step % keepEvery === 0) {
        const network = { name: `${name}.step-${step}`, protocol, weights: await recipe.finish(weights) };
        await saveNetwork(keptFile(out, step), network, { version: VERSION, ...identity, step });
      }
      await saveCheckpoint(checkpoint, identity, state);
    },
  });
}

export async function runTraining(inputs: readonly DataInput[], options: TrainOptions): Promise<TrainResult> {
  const shelf = new Shelf();
  try {
    return await trainFrom(shelf, inputs, settingsOf(options));
  } finally {
    shelf.close();
  }
}

async function trainFrom(shelf: Shelf, inputs: readonly DataInput[], settings: Settings): Promise<TrainResult> {
  const { out, name, protocol, seed, batch, learningRate, keepEvery } = settings;
  const checkpoint = `${out}.checkpoint`;
  checkOutput(settings, existsSync(checkpoint));

  const real = await readInstruments(inputs, settings, shelf);
  const data = real.examples;
  const identity = { data: real.hash.slice(0, 16), protocol, seed, batch, learningRate };
  const resume = await loadCheckpoint(checkpoint, identity);
  if (resume) checkWeights(checkpoint, resume.weights);
  if (resume && resume.step > settings.steps) {
    throw new InputError(`${checkpoint} is at step ${resume.step}, past --steps ${settings.steps}.`);
  }
  const resumedFrom = resume?.step ?? null;

  const classifier = await createClassifier(Math.min(settings.threads, batch / SHARD_WINDOWS));
  let recipe: Recipe | undefined;
  try {
    recipe = await openRecipe(data, settings, classifier);
    const { weights, state, stopped, runtime } = await optimise({ settings, recipe, checkpoint, identity, resume });
    if (stopped === "interrupt") throw settings.signal?.reason;
    const [training, validation, test] = [data.training, data.validation, data.test].map(({ labels }) => labels.length);
    const record = {
      device: currentDevice(),
      instruments: real.instruments.map(({ name, sequences, tick }) => ({
        name,
        rows: rowsOf({ name, sequences }),
        levels: sequences.reduce((most, { levels }) => Math.max(most, levels), 0),
        tick,
      })),
      windows: { training, validation, test },
      steps: state.step,
      bestStep: state.best?.step ?? state.step,
      validationLoss: state.best?.loss ?? (await recipe.validate(weights)),
      test: testScores(await classifier.predict(weights, data.test, TEST_WINDOWS)),
    };
    const network = { name, protocol, weights: await recipe.finish(weights) };
    checkOutput(settings, true);
    await saveNetwork(out, network, { version: VERSION, ...identity, ...record });
    const { hash } = await loadNetwork({ file: out });
    await rm(checkpoint, { force: true });

    const keptSteps = Array.from(
      { length: keepEvery ? state.step / keepEvery : 0 },
      (_, i) => (i + 1) * Number(keepEvery),
    );
    const kept = keptSteps.map((step) => keptFile(out, step)).filter(existsSync);
    const unused = { problems: real.problems, notes: notesOf(real) };
    return { file: out, name, hash, protocol, runtime, ...record, resumedFrom, stopped, kept, ...unused };
  } finally {
    await recipe?.release();
    await classifier.release();
  }
}
