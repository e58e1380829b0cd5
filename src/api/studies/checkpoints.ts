// The generators' MIND along the training of the network (LOB-ID, section 4.4).

import { InputError, isInputError } from "../../common/input-error.js";
import { isRanked } from "../../evaluate/conclude/ranking.js";
import type { DataInput } from "../../formats/dataset.js";
import { splitData } from "../../measures/lob-id/network/examples.js";
import { createClassifier } from "../../measures/lob-id/network/fit.js";
import { loadNetwork, type Network } from "../../measures/lob-id/network/network-file.js";
import type { Checkpoint, Checkpoints } from "../../result/study.js";
import type { Day, Setting } from "../../studies/days.js";
import { compare } from "../compare.js";
import type { StudyOptions } from "../study.js";
import type { Prepared } from "./run.js";

const LOSS_WINDOWS = 1024;

interface Saved {
  file: string;
  network: Network;
  step: number | null;
}

/** In order of training. `train` puts the step in the name of all but its final network, which comes last. */
async function loadCheckpoints(files: readonly string[]): Promise<Saved[]> {
  const saved: Saved[] = [];
  for (const file of files) {
    const network = await loadNetwork({ file });
    const step = /\.step-(\d+)$/.exec(network.name)?.[1];
    if (saved.some((other) => other.network.hash === network.hash)) continue;
    saved.push({ file, network, step: step === undefined ? null : Number(step) });
  }
  if (saved.length < 2) {
    throw new InputError("Give two checkpoints or more with --checkpoints. lobscore train --keep-every writes them.");
  }
  const other = saved.find(({ network }) => network.protocol !== saved[0].network.protocol);
  if (other) throw new InputError(`${saved[0].file} and ${other.file} are networks of different protocols.`);
  return saved.sort((a, b) => (a.step ?? Number.MAX_VALUE) - (b.step ?? Number.MAX_VALUE));
}

/** Each network's loss on the last fifth of each day, as `train` tests it. */
async function trendLosses(saved: Saved[], days: Day[], { threads, notes }: Setting): Promise<number[]> {
  const classifier = await createClassifier(threads);
  try {
    const { test } = splitData(days, saved[0].network.protocol);
    const losses: number[] = [];
    for (const { network } of saved) losses.push((await classifier.predict(network.weights, test, LOSS_WINDOWS)).loss);
    return losses;
  } catch (error) {
    if (!isInputError(error)) throw error;
    notes.push("The real data is too short to measure the networks' loss on.");
    return [];
  } finally {
    await classifier.release();
  }
}

export async function prepareCheckpoints(options: StudyOptions, inputs: readonly DataInput[]): Promise<Prepared> {
  const { generated, checkpoints: files = [] } = options;
  if (generated === undefined) throw new InputError("Name each model's data with --generated.");
  if (inputs.length > 1 && inputs.some((input) => typeof input === "string")) {
    throw new InputError(`The checkpoints study takes one folder, file or glob of real data, not ${inputs.length}.`);
  }
  const real = (inputs.length > 1 ? inputs : inputs[0]) as DataInput;
  const saved = await loadCheckpoints(files);

  async function run(days: Day[], setting: Setting): Promise<Checkpoints> {
    const losses = await trendLosses(saved, days, setting);
    const found: Checkpoints = { study: "checkpoints", windows: 0, models: [], checkpoints: [] };
    for (const [done, { file, network, step }] of saved.entries()) {
      setting.onProgress({ stage: "Comparing", done, total: saved.length, detail: network.name });
      const own = { protocol: network.protocol, embedding: file, only: ["lob-id" as const], onProgress: undefined };
      const { models, notes } = await compare(real, generated ?? [], { ...options, ...own });
      const whyNot = models.flatMap(({ name, lobId, skipped }) =>
        skipped.map(({ why }) => `${name} has no ${lobId ? "rank" : "MIND"}: ${why}.`),
      );
      const measured = models.flatMap((model) => (model.lobId ? { ...model, ...model.lobId } : []));
      if (measured.length === 0) throw new InputError(`Too little data. ${whyNot[0]}`);
      setting.notes.push(...whyNot, ...(done === saved.length - 1 ? notes : []));
      const ranked = measured.filter(isRanked).sort((a, b) => a.mind.value - b.mind.value);
      const checkpoint: Checkpoint = {
        name: network.name,
        step,
        loss: losses[done] ?? null,
        mind: models.map(({ lobId }) => lobId?.mind ?? null),
        ranking: ranked.map(({ name }) => name),
      };
      found.checkpoints.push(checkpoint);
      found.windows = measured[0].windows;
      found.models = models.map(({ name }) => name);
    }
    return found;
  }
  return { networks: saved.map(({ network }) => network), run };
}
