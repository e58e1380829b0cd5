import { CONDITIONALS } from "../../measures/conditional/conditions.js";
import type { Draft } from "../../measures/draft.js";
import { SCORES } from "../../measures/scores/catalogue.js";
import type { Averages, Distances, Summary } from "../../result/result.js";
import { interquartileMean, mean, median } from "../../stats/describe.js";
import { combine } from "../../stats/resampling/resampled.js";
import type { Measurement } from "../measure/pairing.js";
import { isEmpty } from "./ranking.js";

/** The names that every one of the records has. */
function inAll(names: readonly string[], records: readonly object[]): string[] {
  return names.filter((name) => records.every((record) => Object.hasOwn(record, name)));
}

/** An empty model must not take scores away from the others. */
function working(models: readonly Measurement[]): readonly Measurement[] {
  return models.every(isEmpty) ? models : models.filter((model) => !isEmpty(model));
}

/** The LOB-Bench scores that all models have or, where only the user's own were asked for, those. */
export function sharedScores(models: readonly Measurement[]): string[] {
  const records = working(models).map(({ scores }) => scores);
  const builtIn = SCORES.map(({ name }) => name);
  const own = Object.keys(records[0]).filter((name) => name !== "discriminator");
  return inAll(own.some((name) => builtIn.includes(name)) ? builtIn : own, records);
}

export function sharedConditionals(models: readonly Measurement[]): string[] {
  const names = CONDITIONALS.map(({ name }) => name);
  const records = working(models).map(({ conditional }) => conditional);
  return inAll(names, records);
}

/** Mean, median and IQM over the named scores and conditional scores of a model; null unless it has them all. */
export function summarise({ scores, conditional }: Measurement, names: string[]): Draft<Summary> | null {
  if (names.length === 0 || names.some((name) => !(scores[name] ?? conditional[name]))) return null;
  const averages = (distance: keyof Omit<Distances, "custom">): Draft<Averages> => {
    const parts = names.map((name) => (scores[name] ?? conditional[name])[distance]);
    return { mean: combine(parts, mean), median: combine(parts, median), iqm: combine(parts, interquartileMean) };
  };
  return {
    count: names.length,
    scores: names,
    l1: averages("l1"),
    wasserstein: averages("wasserstein"),
    ks: averages("ks"),
  };
}
