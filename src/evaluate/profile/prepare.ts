import { InputError } from "../../common/input-error.js";
import type { DataInput, Dataset } from "../../formats/dataset.js";
import { VOLATILITY } from "../../measures/conditional/conditions.js";
import type { Traces } from "../../measures/copies/check.js";
import { mean, sum } from "../../stats/describe.js";
import type { Job } from "../job.js";
import { layOut } from "../measure/layout.js";
import type { Side } from "../measure/pairing.js";
import { reportedScores } from "../measure/scores.js";
import { refuseEmbeddings } from "../own-embeddings/tell-apart.js";
import { type Data, isStored, openSide, type Stored } from "../stored/stored.js";
import type { Recipe } from "./batch.js";
import { calibrate, priceScale, type Surveyed, survey } from "./calibrate.js";
import { allInOrder, type Profile, profileData } from "./profile.js";

/** A side that is ready to compare. */
export interface Prepared extends Side {
  /** Of the data itself, before it was cut to the depth that all sides share. */
  levels: number;
  scale: number;
  notes: string[];
  /** Absent for a stored profile, which has no rows. */
  surveyed?: Surveyed;
}

export interface Preparation {
  recipe: Recipe;
  /** The scores to report. */
  scores: string[];
  sides: Prepared[];
}

const SMALL_JOB_ROWS = 250_000;

export async function makeRecipe(
  job: Job,
  real: Surveyed | Stored,
  levels: number,
  reported: string[],
): Promise<Recipe> {
  const { protocol, conditionals, measures } = job;
  const named = conditionals.flatMap(({ score, given }) => (given === VOLATILITY ? score : [score, given]));
  return {
    ...(await calibrate(job, real, levels)),
    protocol,
    scores: [...new Set([...reported, ...named])],
    conditionals,
    impact: measures.includes("impact"),
    facts: measures.includes("facts"),
  };
}

/** The first look at a data set may have missed a sequence with fewer levels. */
export function shallowest(profiles: readonly Profile[], levels: number): number {
  return profiles.flatMap(({ sequences }) => sequences).reduce((least, own) => Math.min(least, own.levels), levels);
}

/** Profiles every side with the calibration of the first. `knownScale` gives a side's price factor, where it is known. */
export async function prepare(
  job: Job,
  data: Data[],
  knownScale: (dataset: Dataset) => number | undefined,
): Promise<Preparation> {
  const sides = await allInOrder(data.map(async (side) => (isStored(side) ? side : survey(job, side))));
  const surveyed = sides.filter((side) => "dataset" in side);
  for (const side of surveyed) refuseEmbeddings(side, side === sides[0] ? undefined : sides[0].levels);
  const rows = sum(surveyed.map(({ dataset, lengths }) => dataset.sources.length * mean(lengths)));
  if (rows > SMALL_JOB_ROWS || surveyed.length < sides.length) await job.runner.widen();
  const needsStandIn = sides.some((side) => !side.hasMessages);
  const scores = reportedScores(job, needsStandIn);
  const total = sum(surveyed.map(({ dataset }) => dataset.sources.length));

  const atDepth = async (levels: number): Promise<Preparation> => {
    const recipe = await makeRecipe(job, sides[0], levels, scores);
    const scales = await allInOrder(
      sides.map(async (side) => {
        if ("dataset" in side) return knownScale(side.dataset) ?? priceScale(recipe, side);
        (await import("../stored/fit.js")).checkFits(job, side, recipe);
        return side.scale;
      }),
    );
    const onBatch = reading(job, total);
    const profiles = await allInOrder(
      sides.map(async (side, i) =>
        "dataset" in side
          ? (job.profileData ?? profileData)(job, side, recipe, scales[i], onBatch)
          : { ...side.profile, name: side.name },
      ),
    );
    const least = shallowest(profiles, levels);
    if (least < levels) return atDepth(least);
    const prepared = sides.map((side, i) => ({
      profile: profiles[i],
      layout: layOut(profiles[i].sequences),
      levels: side.levels,
      scale: scales[i],
      ...("dataset" in side ? { notes: side.dataset.notes, surveyed: side } : { notes: side.notes }),
    }));
    return { recipe, scores, sides: prepared };
  };
  const depths = sides.map((side) => ("dataset" in side ? side.levels : side.recipe.levels));
  return atDepth(Math.min(...depths, job.options.depth ?? Number.POSITIVE_INFINITY));
}

/** What the copy check needs of the data that the models were trained on, on the tick and depth of the comparison. */
export async function traceTraining(job: Job, input: DataInput, recipe: Recipe): Promise<Traces> {
  const data = await openSide(input, job.options);
  const bare = { ...recipe, scores: [], conditionals: [], impact: false, facts: false, embedding: undefined };
  if (isStored(data)) {
    (await import("../stored/fit.js")).checkFits(job, data, bare);
    return data.profile.traces;
  }
  await job.runner.widen();
  const surveyed = await survey(job, data);
  if (surveyed.levels < recipe.levels) {
    throw new InputError(
      `The training data has ${surveyed.levels} levels and the rest ${recipe.levels}. Add --depth ${surveyed.levels}.`,
    );
  }
  const onBatch = reading(job, data.sources.length);
  return (await profileData(job, surveyed, bare, priceScale(recipe, surveyed), onBatch)).traces;
}

/** Reports the progress of reading `total` sources, when told how many more are done. */
export function reading(job: Job, total: number): (sources: number) => void {
  let done = 0;
  return (sources) => {
    done += sources;
    job.onProgress({ stage: "Reading", done, total });
  };
}
