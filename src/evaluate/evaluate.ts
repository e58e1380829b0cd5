import type { Dataset } from "../formats/dataset.js";
import { VOLATILITY } from "../measures/conditional/conditions.js";
import { runsOf } from "../measures/steps.js";
import type { DataSummary, Settings } from "../result/result.js";
import { mean, sum } from "../stats/describe.js";
import { calibrate, priceScale, type Surveyed, survey } from "./calibrate.js";
import type { Job } from "./job.js";
import { layOut, planner } from "./layout.js";
import { commonWindowCount } from "./measure-lob-id.js";
import { measureModel, type Shared, summariseData } from "./measure-model.js";
import { reportedScores } from "./measure-scores.js";
import type { Measurement, Side } from "./pairing.js";
import { allInOrder, profileData } from "./profile.js";
import type { Recipe } from "./profile-batch.js";

/** A model's data with the real data that it is measured against, which the models of a comparison mostly share. */
export interface Entry {
  real: Dataset;
  generated: Dataset;
  /** What the generated prices are multiplied by, where that is known. */
  priceScale?: number;
}

export interface Evaluation {
  /** Of the first entry. */
  real: DataSummary;
  models: Measurement[];
  tick: number;
  levels: number;
  runtime: Settings["runtime"];
  notes: string[];
}

const SMALL_JOB_ROWS = 250_000;

interface Prepared extends Side {
  surveyed: Surveyed;
  scale: number;
}

async function makeRecipe(job: Job, real: Surveyed, levels: number, reported: string[]): Promise<Recipe> {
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

/** Profiles each side, the real one first in the list, on the depth that all of them have. */
async function prepare(
  job: Job,
  sides: Surveyed[],
  entries: Entry[],
  scores: string[],
  levels: number = Math.min(...sides.map((side) => side.levels)),
): Promise<{ recipe: Recipe; prepared: Prepared[] }> {
  const recipe = await makeRecipe(job, sides[0], levels, scores);
  const scales = sides.map((side) => {
    const entry = entries.find(({ generated }) => generated === side.dataset);
    return (entry && (entry.priceScale ?? job.options.priceScale)) ?? priceScale(sides[0], side, recipe.tick);
  });
  const total = sides.reduce((count, side) => count + side.dataset.sources.length, 0);
  let done = 0;
  const onBatch = (sources: number): void => {
    done += sources;
    job.onProgress({ stage: "Reading", done, total });
  };
  const profiles = await allInOrder(sides.map((side, i) => profileData(job, side, recipe, scales[i], onBatch)));
  // The first look may have missed a shallower sequence.
  const least = profiles.flatMap(({ sequences }) => sequences).reduce((low, own) => Math.min(low, own.levels), levels);
  if (least < levels) return prepare(job, sides, entries, scores, least);
  const prepared = profiles.map((profile, i) => ({
    profile,
    layout: layOut(profile.sequences),
    surveyed: sides[i],
    scale: scales[i],
  }));
  return { recipe, prepared };
}

function notesOn({ surveyed, scale, profile }: Prepared, { levels }: Recipe): string[] {
  const depth = `${levels} level${levels === 1 ? "" : "s"}`;
  return [
    ...surveyed.dataset.notes,
    ...(scale === 1
      ? []
      : [`The prices of ${profile.name} were multiplied by ${scale} to match the real data's unit.`]),
    ...(surveyed.levels > levels ? [`${profile.name} was cut to the ${depth} that all sides have.`] : []),
  ];
}

/** Measures every entry with one calibration and one number of windows. `stream` names its random numbers. */
export async function evaluate(job: Job, entries: Entry[], stream: string = ""): Promise<Evaluation> {
  const datasets = [...new Set(entries.flatMap(({ real, generated }) => [real, generated]))];
  const sides = await allInOrder(datasets.map((dataset) => survey(job, dataset)));
  const rows = sum(sides.map(({ dataset, lengths }) => dataset.sources.length * mean(lengths)));
  if (rows > SMALL_JOB_ROWS) await job.runner.widen();
  const needsStandIn = sides.some((side) => !side.hasMessages);
  const scores = reportedScores(job, needsStandIn);
  const { recipe, prepared } = await prepare(job, sides, entries, scores);
  const sideOf = (dataset: Dataset): Prepared => prepared[datasets.indexOf(dataset)];
  const windows = commonWindowCount(prepared.map(({ profile }) => profile));
  const plan = planner(job.resamples, job.seed, stream);

  const models: Measurement[] = [];
  let judged: { real: Prepared; facts: Shared["realFacts"] } | undefined;
  for (const [done, entry] of entries.entries()) {
    job.onProgress({ stage: "Comparing", done, total: entries.length, detail: entry.generated.name });
    const [real, generated] = [sideOf(entry.real), sideOf(entry.generated)];
    if (recipe.facts && judged?.real !== real) {
      judged = { real, facts: job.runner.run("facts", { parts: real.profile.facts, seed: job.seed }) };
    }
    const runs = job.measures.includes("horizon") ? runsOf(generated.layout.longest) : [];
    const pairing = { job, recipe, real, generated, runs, plan };
    const model = await measureModel(pairing, generated.surveyed.levels, { scores, windows, realFacts: judged?.facts });
    if (job.measures.includes("discriminator") || job.measures.includes("trend")) {
      const { measureLearned } = await import("./measure-learned.js");
      const [realRows, generatedRows] = [real, generated].map(({ surveyed, scale }) => ({
        ...surveyed,
        tick: recipe.tick / scale,
      }));
      await measureLearned(pairing, realRows, generatedRows, model);
    }
    models.push(model);
  }
  const [first] = prepared;
  return {
    real: summariseData(first, first.surveyed.levels),
    models,
    tick: recipe.tick,
    levels: recipe.levels,
    runtime: first.profile.windows?.runtime ?? null,
    notes: prepared.flatMap((side) => notesOn(side, recipe)),
  };
}
