import { choose } from "../common/choose.js";
import { InputError } from "../common/input-error.js";
import { conclude } from "../evaluate/conclude/conclude.js";
import { type Entry, evaluate, NEEDS_ROWS } from "../evaluate/evaluate.js";
import { type Job, withJob } from "../evaluate/job.js";
import type { CompareOptions } from "../evaluate/options.js";
import { survey, tickOf } from "../evaluate/profile/calibrate.js";
import {
  type Data,
  deviceNotes,
  instrumentsOf,
  isStored,
  openModel,
  openReal,
  openSide,
} from "../evaluate/stored/stored.js";
import { findBenchFolders } from "../formats/bench-folders.js";
import type { DataInput, Dataset } from "../formats/dataset.js";
import { openData } from "../formats/open.js";
import type { Result } from "../result/result.js";
import { median } from "../stats/describe.js";

export { type CompareOptions, DEFAULT_RESAMPLES, MEASURES, PROTOCOLS } from "../evaluate/options.js";

/** One model's data; several paths, each a model; or models by name. */
export type Models = DataInput | readonly string[] | Record<string, DataInput>;

/** Scores each model against the real data, and ranks them. */
export function compare(real: DataInput, generated: Models, options: CompareOptions = {}): Promise<Result> {
  return withJob(options, (job) => compareIn(job, real, generated));
}

export async function compareIn(job: Job, real: DataInput, generated: Models): Promise<Result> {
  const opened = await openReal(real, job.options);
  const dataset = typeof real === "string" ? opened : { ...opened, name: "real" };
  return compareDatasets(job, dataset, await openModels(generated, job.options));
}

/**
 * A LOB-Bench folder with `data_real` and `data_gen`, or a tree of them, which gives a leaderboard over stock-days.
 * With `baselines`, real data alone will do.
 */
export function compareFolder(folder: string, options: CompareOptions = {}): Promise<Result> {
  return withJob(options, (job) => compareFolderIn(job, folder));
}

export async function compareFolderIn(job: Job, folder: string): Promise<Result> {
  const { options } = job;
  const folders = await findBenchFolders(folder);
  if (folders.length === 0 && options.baselines) return compareDatasets(job, await openSide(folder, options), []);
  if (folders.length === 0) {
    throw new InputError(
      `${folder} is not a folder with data_real and data_gen, nor a tree of such folders. ` +
        "To compare other data, name the real data first and then each model's.",
    );
  }
  if (folders.length === 1 && folders[0].stock === "") {
    const [{ real, generated, model }] = folders;
    return compareDatasets(job, await openData(real, options), [
      { ...(await openData(generated, options)), name: model },
    ]);
  }
  if (options.baselines) throw new InputError("Baselines are fitted to one stock. Name one folder, not a tree.");
  const { compareStockDays, findStockDays } = await import("../evaluate/tree.js");
  const names = folders.map(({ model }) => model);
  const checked = withOracles(job, names);
  const notes: string[] = [];
  const days = await findStockDays(job, folders, notes);
  if (days.length === 0) throw new InputError(`In ${folder}, no data_gen has a date in common with its data_real.`);
  return compareStockDays(checked, days, notes);
}

/** Data of several instruments gives a leaderboard, as a tree does. */
async function compareDatasets(job: Job, real: Data, models: Data[]): Promise<Result> {
  const mixed = [real, ...models].some((side) => instrumentsOf(side).length > 1);
  if (!mixed || job.options.pool || models.length === 0) return compareMarket(job, real, models, []);
  const notes: string[] = [];
  const groups = (await import("../evaluate/instruments.js")).groupByInstrument(real, models, notes);
  if (groups.length === 1) return compareMarket(job, groups[0].real, groups[0].models, notes);
  if (job.options.baselines)
    throw new InputError("Baselines are fitted to one instrument. Choose it with --instrument.");
  const days = groups.map(({ instrument = "", ...sides }) => ({
    stock: instrument,
    label: instrument,
    entries: sides.models.map((generated) => ({ real: sides.real, generated })),
  }));
  notes.push("Each instrument was compared by itself, and counts as one stock-day.");
  const names = models.map(({ name }) => name);
  return (await import("../evaluate/tree.js")).compareStockDays(withOracles(job, names), days, notes);
}

async function compareMarket(job: Job, real: Data, models: Data[], notes: string[]): Promise<Result> {
  const names = models.map(({ name }) => name);
  const checked = withOracles(job, names);
  const fits = job.options.baselines && !isStored(real);
  if (models.length === 0 && !fits) throw new InputError("There is no model to compare.");
  const baselines = fits ? await baselineEntries(job, real, models) : { entries: [], notes: [] };
  const evaluation = await evaluate(checked, [
    ...models.map((generated) => ({ real, generated })),
    ...baselines.entries,
  ]);
  if (job.options.baselines && !fits)
    for (const { skipped } of evaluation.models) skipped.push({ what: "baselines", why: NEEDS_ROWS });
  const ofDevices = job.measures.includes("lob-id") ? [real, ...models].flatMap(deviceNotes) : [];
  return conclude(job, { ...evaluation, notes: [...notes, ...evaluation.notes, ...ofDevices, ...baselines.notes] });
}

/** Errors grow along a rollout, so the baselines run as long as the first model does. */
async function baselineEntries(
  job: Job,
  real: Dataset,
  models: Data[],
): Promise<{ entries: Entry[]; notes: string[] }> {
  const { makeBaselines } = await import("./baselines.js");
  const tick = tickOf(job, await survey(job, real));
  const [first] = models;
  const lengths =
    first && (isStored(first) ? first.profile.sequences.map(({ rows }) => rows) : (await survey(job, first)).lengths);
  const rows = lengths && median(lengths.filter(Boolean));
  const made = await makeBaselines(real, { seed: job.seed, tick, rows, onProgress: job.onProgress });
  const entries = made.models.map(async ({ name, sequences }) => {
    const dataset = await openData(sequences);
    const taken = models.some((model) => model.name === name);
    return { real, generated: { ...dataset, name: taken ? `${name} (baseline)` : name }, priceScale: 1 };
  });
  return { entries: await Promise.all(entries), notes: made.notes };
}

export function withOracles(job: Job, names: string[]): Job {
  return {
    ...job,
    options: { ...job.options, oracles: job.options.oracles?.map((name) => choose("model", name, names)) },
  };
}

function isData(models: Models): models is DataInput {
  if (typeof models === "string") return true;
  if (Array.isArray(models)) return models.some((model) => typeof model !== "string");
  return typeof models !== "object" || models === null || "books" in models || "book" in models;
}

async function openModels(models: Models, options: CompareOptions): Promise<Data[]> {
  if (isData(models)) {
    const dataset = await openModel(models, options);
    return [typeof models === "string" ? dataset : { ...dataset, name: "generated" }];
  }
  const datasets: Data[] = [];
  for (const [key, input] of Object.entries(models)) {
    const dataset = await openModel(input, options);
    datasets.push(Array.isArray(models) ? dataset : { ...dataset, name: key });
  }
  return Array.isArray(models) ? withDistinctNames(datasets, models) : datasets;
}

/** Models that would share a name go by their whole path, and by their place if that is the same too. */
export function withDistinctNames<Named extends { name: string }>(datasets: Named[], paths: string[]): Named[] {
  const repeated = (names: string[], name: string): boolean => names.indexOf(name) !== names.lastIndexOf(name);
  const short = datasets.map(({ name }) => name);
  const long = short.map((name, i) => (repeated(short, name) ? paths[i] : name));
  return datasets.map((dataset, i) => ({
    ...dataset,
    name: repeated(long, long[i]) ? `${long[i]} (${i + 1})` : long[i],
  }));
}
