import type { Dataset } from "../formats/dataset.js";
import { runsOf } from "../measures/steps.js";
import type { DataSummary, Settings } from "../result/result.js";
import type { Job } from "./job.js";
import { planner } from "./measure/layout.js";
import { commonWindowCount } from "./measure/lob-id.js";
import { measureModel, type Shared, summariseData } from "./measure/model.js";
import type { Measurement, Pairing } from "./measure/pairing.js";
import { type Prepared, prepare, traceTraining } from "./profile/prepare.js";
import type { Data } from "./stored/stored.js";

/** A model's data with the real data that it is measured against, which the models of a comparison mostly share. */
export interface Entry<Side extends Data = Data> {
  real: Side;
  generated: Side;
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

export const NEEDS_ROWS = "it needs rows, and a stored profile has none";

function notesOn({ notes, scale, profile: { name }, levels }: Prepared, shared: number): string[] {
  return [
    ...notes,
    ...(scale === 1 ? [] : [`The prices of ${name} were multiplied by ${scale} to match the real data's unit.`]),
    ...(levels > shared
      ? [`${name} was cut to the ${shared} level${shared === 1 ? "" : "s"} that all sides have.`]
      : []),
  ];
}

async function addLearned(pairing: Pairing, sides: Prepared[], model: Measurement): Promise<void> {
  const asked = pairing.job.measures.filter((measure) => measure === "discriminator" || measure === "trend");
  if (asked.length === 0) return;
  const rows = sides.flatMap(({ surveyed, scale }) =>
    surveyed ? { ...surveyed, tick: pairing.recipe.tick / scale } : [],
  );
  if (rows.length < sides.length) model.skipped.push(...asked.map((what) => ({ what, why: NEEDS_ROWS })));
  else await (await import("./measure/learned.js")).measureLearned(pairing, rows[0], rows[1], model);
}

/** Measures every entry with one calibration and one number of windows. `stream` names its random numbers. */
export async function evaluate(job: Job, entries: Entry[], stream: string = ""): Promise<Evaluation> {
  const data = [...new Set(entries.flatMap(({ real, generated }) => [real, generated]))];
  const knownScale = (dataset: Dataset): number | undefined => {
    const entry = entries.find(({ generated }) => generated === dataset);
    return entry && (entry.priceScale ?? job.options.priceScale);
  };
  const { recipe, scores, sides } = await prepare(job, data, knownScale);
  const training =
    job.options.training === undefined ? undefined : await traceTraining(job, job.options.training, recipe);
  const windows = commonWindowCount(sides.map(({ profile }) => profile));
  const plan = planner(job.resamples, job.seed, stream);

  const models: Measurement[] = [];
  let judged: { real: Prepared; facts: Shared["realFacts"] } | undefined;
  for (const [done, entry] of entries.entries()) {
    job.onProgress({ stage: "Comparing", done, total: entries.length, detail: entry.generated.name });
    const [real, generated] = [entry.real, entry.generated].map((side) => sides[data.indexOf(side)]);
    if (recipe.facts && judged?.real !== real) {
      judged = { real, facts: job.runner.run("facts", { parts: real.profile.facts, seed: job.seed }) };
    }
    const runs = job.measures.includes("horizon") ? runsOf(generated.layout.longest) : [];
    const pairing = { job, recipe, real, generated, runs, plan };
    const model = await measureModel(pairing, generated.levels, {
      scores,
      windows,
      training,
      realFacts: judged?.facts,
    });
    await addLearned(pairing, [real, generated], model);
    models.push(model);
  }
  const [first] = sides;
  return {
    real: summariseData(first, first.levels),
    models,
    tick: recipe.tick,
    levels: recipe.levels,
    runtime: (recipe.embedding && first.profile.windows?.runtime) ?? null,
    notes: sides.flatMap((side) => notesOn(side, recipe.levels)),
  };
}
