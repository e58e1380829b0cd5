import type { BenchFolder } from "../formats/bench-folders.js";
import type { Dataset } from "../formats/dataset.js";
import { openData } from "../formats/open.js";
import type { LeaderboardRow, Result, Spread } from "../result/result.js";
import { deviation, mean } from "../stats/describe.js";
import { averageData, averageModels } from "./conclude/average.js";
import { conclude } from "./conclude/conclude.js";
import { isRanked, markIfEmpty } from "./conclude/ranking.js";
import { sharedScores } from "./conclude/summary.js";
import { type Entry, type Evaluation, evaluate } from "./evaluate.js";
import { type Group, groupByInstrument } from "./instruments.js";
import type { Job } from "./job.js";
import type { Measurement } from "./measure/pairing.js";

/** What is compared by itself, with a tick and a normalisation of its own. */
interface StockDay {
  stock: string;
  label: string;
  entries: Entry[];
}

type DayInTree = Omit<StockDay, "entries"> & { stockFolder: string; entries: Entry<Dataset>[] };

type Measured = StockDay & Evaluation;

/** A folder's two sides, for each instrument that they hold. */
async function* openFolders(
  job: Job,
  folders: BenchFolder[],
  notes: string[],
): AsyncGenerator<[BenchFolder, Group<Dataset>]> {
  for (const folder of folders) {
    const real = await openData(folder.real, job.options);
    const models = [await openData(folder.generated, job.options)];
    const groups = job.options.pool ? [{ real, models }] : groupByInstrument(real, models, notes);
    for (const group of groups) yield [folder, group];
  }
}

/** Splits every folder by its instruments and the dates in its file names. Files without a date make one day of their period. */
export async function findStockDays(job: Job, folders: BenchFolder[], notes: string[]): Promise<DayInTree[]> {
  const days = new Map<string, DayInTree>();
  for await (const [folder, { instrument = "", real, models }] of openFolders(job, folders, notes)) {
    const { model, stock: stockFolder, period } = folder;
    const [generated] = models;
    const stock = instrument === stockFolder ? instrument : `${stockFolder} ${instrument}`.trim();
    const on = (dataset: Dataset, date: string | undefined, name: string): Dataset => ({
      ...dataset,
      name,
      sources: dataset.sources.filter((source) => source.date === date),
    });
    for (const date of new Set([...real.sources, ...generated.sources].map((source) => source.date))) {
      const label = `${stock} ${date ?? period}`.trim();
      const entry = { real: on(real, date, "real"), generated: on(generated, date, model) };
      const day = days.get(label) ?? { stock, stockFolder, label, entries: [] };
      const earlier = day.entries.find((other) => other.generated.name === model);
      if (entry.real.sources.length === 0 || entry.generated.sources.length === 0) {
        const count = entry.real.sources.length + entry.generated.sources.length;
        notes.push(`${count} sequences of ${model} on ${label} were left out: the other side has none of that day.`);
      } else if (earlier) {
        for (const side of ["real", "generated"] as const) earlier[side].sources.push(...entry[side].sources);
      } else {
        days.set(label, { ...day, entries: [...day.entries, entry] });
      }
    }
  }
  return [...days.values()];
}

/** A model that lacks MIND on a day when another has it gets none at all, since its mean would be over other days. */
function measurementsOf(days: Measured[], name: string): Measurement[] {
  const own = days.flatMap(({ models }) => models.filter((model) => model.name === name));
  const hasGap = days.some(
    ({ models }) => models.some(({ lobId }) => lobId) && models.some((model) => model.name === name && !model.lobId),
  );
  return hasGap ? own.map((model) => ({ ...model, lobId: null })) : own;
}

/** The models on these days, and the days that all of them have. Where they share none, every day counts. */
function commonGround(days: Measured[]): { names: string[]; common: Measured[] } {
  const names = [...new Set(days.flatMap(({ models }) => models.map(({ name }) => name)))];
  const common = days.filter(({ models }) => models.length === names.length);
  return { names, common: common.length > 0 ? common : days };
}

function spreadOf(values: (number | undefined)[]): Spread | null {
  const known = values.filter((value) => value !== undefined);
  return known.length > 0 ? { mean: mean(known), deviation: known.length > 1 ? deviation(known) : null } : null;
}

function leaderboard(days: Measured[], scores: string[]): LeaderboardRow[] {
  const { names, common } = commonGround(days);
  const rows = names.map((model) => {
    const own = measurementsOf(common, model);
    const meanOf = (distance: "l1" | "wasserstein") => (day: Measurement) =>
      scores.length > 0 && scores.every((name) => day.scores[name])
        ? mean(scores.map((name) => day.scores[name][distance].value))
        : undefined;
    return {
      model,
      ranked: own.every(isRanked),
      stockDays: own.length,
      mind: spreadOf(own.map(({ lobId }) => lobId?.mind.value)),
      l1: spreadOf(own.map(meanOf("l1"))),
      wasserstein: spreadOf(own.map(meanOf("wasserstein"))),
      facts: spreadOf(own.map(({ facts }) => (facts?.compared ? facts.passed : undefined))),
      impact: spreadOf(own.map(({ impact }) => impact?.distance.value)),
    };
  });
  const by = (["mind", "l1"] as const).find((measure) => rows.every((row) => !row.ranked || row[measure]));
  const key = (row: (typeof rows)[number]): number =>
    (by && row.ranked ? row[by]?.mean : undefined) ?? Number.MAX_VALUE;
  return rows
    .sort((a, b) => key(a) - key(b))
    .map(({ ranked, ...row }, place) => ({ ...row, rank: by && ranked ? place + 1 : null }));
}

/** One leaderboard. Each stock-day is a comparison of its own, and the result their mean. */
export async function compareStockDays(job: Job, found: readonly StockDay[], notes: string[]): Promise<Result> {
  const days: Measured[] = [];
  for (const [done, day] of found.entries()) {
    const onProgress = (): void =>
      job.onProgress({ stage: "Stock-days", done, total: found.length, detail: day.label });
    const evaluation = await evaluate({ ...job, onProgress }, day.entries, day.label);
    days.push({ ...day, ...evaluation, models: evaluation.models.map(markIfEmpty) });
  }

  const { names, common } = commonGround(days);
  if (common.length < days.length) {
    notes.push(`Overall figures cover the ${common.length} of ${days.length} stock-days that every model has.`);
  } else if (common.some(({ models }) => models.length < names.length)) {
    notes.push("No stock-day has every model, so the overall figures compare models on different data.");
  }
  // The fullest day goes first, because the figures are drawn from the first.
  const ordered = common.toSorted((a, b) => b.models.length - a.models.length || b.real.rows - a.real.rows);
  const scores = sharedScores(common.flatMap(({ models }) => models));
  const evaluation = {
    real: averageData(days.map(({ real }) => real)),
    models: names.map((name) => averageModels(measurementsOf(ordered, name), measurementsOf(days, name))),
    tick: common.every(({ tick }) => tick === common[0].tick) ? common[0].tick : null,
    levels: Math.min(...common.map(({ levels }) => levels)),
    runtime: common[0].runtime,
    notes: [...notes, ...days.flatMap((day) => day.notes)],
  };
  const stocks = [...new Set(days.map(({ stock }) => stock))].map((stock) => {
    const own = days.filter((day) => day.stock === stock);
    return { stock, rows: leaderboard(own, scores) };
  });
  const board = { figuresFrom: ordered[0].label, overall: leaderboard(days, scores), stocks };
  return { ...conclude(job, evaluation, scores), leaderboard: board };
}
