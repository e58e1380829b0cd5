import { clockHour, VOLATILITY } from "../../measures/conditional/conditions.js";
import { RULES } from "../../measures/protocols.js";
import { STAND_IN } from "../../measures/scores/catalogue.js";
import type { Cutting } from "../../measures/scores/compare.js";
import type { Score } from "../../measures/scores/score.js";
import type { Skipped } from "../../result/result.js";
import { median } from "../../stats/describe.js";
import { known } from "../../stats/resampling/resampled.js";
import type { Selection } from "../../stats/resampling/selection.js";
import type { Table } from "../../stats/table.js";
import type { Job } from "../job.js";
import type { PlainMethod } from "../threads/tasks.js";
import { selectRun } from "./layout.js";
import type { Measurement, Pairing, Side } from "./pairing.js";

/** A correlation over 20 blocks has a standard error near 0.22, so one score must be about three of those above 0. */
const HIGH_CORRELATION = 0.65;
const HIGH_MEDIAN_CORRELATION = 0.3;

export function methodFor({ protocol, binWidth }: Job, discrete: boolean = false): PlainMethod {
  const { discreteWithoutSpread, wassersteinScale } = RULES[protocol];
  return { discrete, discreteWithoutSpread, wassersteinScale, widthFactor: binWidth };
}

/** The scores to report: those asked for, and the stand-in where a side has no messages. */
export function reportedScores(job: Job, needsStandIn: boolean): string[] {
  if (!job.measures.includes("scores") && !job.measures.includes("horizon")) return [];
  const standsIn = needsStandIn && !job.options.scores;
  return [...job.toolbox.scores.keys()].filter((name) => job.scores.includes(name) || (standsIn && name === STAND_IN));
}

/** A sentence on the first side that lacks something, such as "the generated data has no messages". */
export function whoLacks({ real, generated }: Pairing, lack: (side: Side) => string | undefined): string | undefined {
  const [ofReal, ofGenerated] = [lack(real), lack(generated)];
  if (ofReal && ofReal === ofGenerated) return `neither side has any ${ofReal}`;
  if (ofGenerated) return `the generated data has no ${ofGenerated}`;
  return ofReal && `the real data has no ${ofReal}`;
}

function lackOf({ profile }: Side, { name, needs, lacking }: Score): string | undefined {
  if (profile.tables[name].some((table) => table.ids.length > 0)) return undefined;
  const { sequences, problems } = profile;
  if (needs === "times" && !sequences.some(({ hasTimes }) => hasTimes)) return "times";
  if (needs === "books" || needs === "times") return lacking;
  if (!sequences.some(({ hasMessages }) => hasMessages)) return "messages";
  const unusable = needs === "order ids" && problems.some(({ kind }) => kind === "unusable-order-id");
  return unusable ? "usable ids in its order id column" : lacking;
}

function whyNoValues(pairing: Pairing, name: string): string | undefined {
  const score = pairing.job.toolbox.scores.get(name);
  if (score) return whoLacks(pairing, (side) => lackOf(side, score));
  return whoLacks(pairing, ({ profile }) => (profile.sequences.some(({ hasTimes }) => hasTimes) ? undefined : "times"));
}

function tablesOf({ real, generated }: Pairing, name: string): [Table[], Table[]] {
  return [real.profile.tables[name], generated.profile.tables[name]];
}

export async function measureScores(
  pairing: Pairing,
  names: string[],
  whole: Selection,
): Promise<Pick<Measurement, "scores" | "horizon" | "skipped"> & { correlated: boolean }> {
  const { job, real, generated } = pairing;
  const skipped = names.flatMap((what): Skipped | [] => {
    const why = whyNoValues(pairing, what);
    return why ? { what, why } : [];
  });
  const scores = names.flatMap((name) =>
    skipped.some(({ what }) => what === name) ? [] : (job.toolbox.scores.get(name) ?? []),
  );
  const cutting = ({ layout: { blockOfSegment, continuing } }: Side): Cutting => ({ blockOfSegment, continuing });
  const request = {
    whole: job.measures.includes("scores") ? whole : undefined,
    runs:
      scores.length > 0 ? pairing.runs.map((run) => selectRun(real.layout, generated.layout, run, pairing.plan)) : [],
    cuttings: [cutting(real), cutting(generated)],
  };
  const comparisons = await Promise.all(
    scores.map(({ name, discrete }) =>
      job.runner.run("score", { ...request, tables: tablesOf(pairing, name), method: methodFor(job, discrete) }),
    ),
  );

  const priceUnit = RULES[job.protocol].pricesInTicks ? "ticks" : "price units";
  const measured: Pick<Measurement, "scores" | "horizon"> = { scores: {}, horizon: {} };
  for (const [index, { name, unit }] of scores.entries()) {
    const { whole: overall, runs } = comparisons[index];
    if (overall) measured.scores[name] = { unit: unit === "price" ? priceUnit : unit, ...overall };
    const horizon = runs.flatMap((distances, run) => (distances ? { ...pairing.runs[run], ...distances } : []));
    if (horizon.length > 0) measured.horizon[name] = horizon;
  }
  const correlated = [0, 1].some((side) => {
    const correlations = known(Float64Array.from(comparisons, (comparison) => comparison.neighbourCorrelations[side]));
    return Math.max(...correlations) > HIGH_CORRELATION || median(correlations) > HIGH_MEDIAN_CORRELATION;
  });
  return { ...measured, skipped, correlated };
}

export async function measureConditionals(
  pairing: Pairing,
  selection: Selection,
): Promise<Pick<Measurement, "conditional" | "skipped">> {
  const { job } = pairing;
  const outcomes = await Promise.all(
    job.conditionals.map(async ({ name, score, given }) => {
      const why = whyNoValues(pairing, score) ?? whyNoValues(pairing, given);
      const method = methodFor(job, job.toolbox.scores.get(score)?.discrete);
      const request = { tables: tablesOf(pairing, name), everyValue: given === clockHour.name, selection, method };
      const result = why ? undefined : await job.runner.run("conditional", request);
      const condition = { [clockHour.name]: "clock hour", [VOLATILITY]: "decile of volatility" }[given];
      return { name, result, why: why ?? `no ${condition ?? `decile of ${given}`} has values of both sides` };
    }),
  );
  return {
    conditional: Object.fromEntries(outcomes.flatMap(({ name, result }) => (result ? [[name, result]] : []))),
    skipped: outcomes.flatMap(({ name, result, why }) => (result ? [] : { what: name, why })),
  };
}
