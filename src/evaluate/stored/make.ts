import { InputError } from "../../common/input-error.js";
import { VERSION } from "../../common/version.js";
import type { DataInput, Dataset } from "../../formats/dataset.js";
import { resolveArgument } from "../../formats/open.js";
import { readOptionsOf } from "../../formats/options.js";
import { currentDevice } from "../../nn/device.js";
import { narrowedTo } from "../instruments.js";
import type { Job } from "../job.js";
import { reportedScores } from "../measure/scores.js";
import { refuseEmbeddings } from "../own-embeddings/tell-apart.js";
import { priceScale, survey } from "../profile/calibrate.js";
import { makeRecipe, reading, shallowest } from "../profile/prepare.js";
import { profileData } from "../profile/profile.js";
import { definitionsOf, whyRecipesDiffer } from "./fit.js";
import { digestOf, recordFiles } from "./provenance.js";
import { instrumentsOf, type Stored } from "./stored.js";

export interface Making {
  /** Where the calibration comes from, if not from the data itself. */
  reference?: Stored & { path: string };
  /** Part i of n, from 1. Part 0 holds no sequence, and serves as a reference. */
  part?: readonly [number, number];
  /** The most levels to use. */
  levels?: number;
}

export async function makeStored(job: Job, input: DataInput, whole: Dataset, making: Making): Promise<Stored> {
  const { reference, part } = making;
  const dataset = job.options.pool ? whole : narrowedTo(whole, reference?.instrument);
  const instruments = instrumentsOf(dataset);
  await job.runner.widen();
  const surveyed = await survey(job, dataset);
  refuseEmbeddings(surveyed, reference?.levels);
  const levels = Math.min(
    surveyed.levels,
    reference?.recipe.levels ?? surveyed.levels,
    making.levels ?? surveyed.levels,
  );
  // The other side is not known yet, so the stand-in for traded volume is recorded in any case.
  const recipe = await makeRecipe(job, reference ?? surveyed, levels, reportedScores(job, true));
  const why =
    reference &&
    whyRecipesDiffer(reference.recipe, { ...recipe, scores: [], conditionals: [], impact: false, facts: false });
  if (why) throw new InputError(`${reference.path} was made ${why}.`);

  const scale = reference ? (job.options.priceScale ?? priceScale(recipe, surveyed)) : 1;
  const [index, count] = part ?? [1, 1];
  const edge = (at: number): number => Math.floor((Math.max(0, at) * dataset.sources.length) / count);
  const range = [edge(index - 1), edge(index)] as const;
  const onBatch = reading(job, range[1] - range[0]);
  const provenance =
    typeof input === "string" ? [await recordFiles((await resolveArgument(input)).path, [index, count])] : [];
  const profile = await profileData(job, surveyed, recipe, scale, onBatch, range);
  const least = shallowest([profile], levels);
  if (least < levels) return makeStored(job, input, dataset, { ...making, levels: least });
  const of = digestOf(dataset.sources.map(({ name }) => name).join("\n"));
  return {
    name: dataset.name,
    version: VERSION,
    recipe,
    readOptions: readOptionsOf(job.options),
    instrument: instruments.length === 1 ? instruments[0] : undefined,
    devices: recipe.embedding && [currentDevice()],
    definitions: definitionsOf(job),
    levels: surveyed.levels,
    hasMessages: surveyed.hasMessages,
    scale,
    notes: dataset.notes,
    provenance,
    parts: part && { of, count, held: index > 0 ? [index] : [] },
    profile,
  };
}
