import { choose } from "../common/choose.js";
import { InputError } from "../common/input-error.js";
import { problemPhrase } from "../common/words.js";
import { isEmpty } from "../evaluate/conclude/ranking.js";
import { SCORES } from "../measures/scores/catalogue.js";
import type { Estimate, ModelResult, Result } from "../result/result.js";

/** The most that a measure may be: a number, or a multiple of its floor. */
export interface Threshold {
  /** `mind`, `fid`, `impact`, the mean over scores of `l1`, `wasserstein` or `ks`, or a score, whose L1 is meant. */
  measure: string;
  limit: number;
  timesFloor?: boolean;
}

const HEADLINES: Record<string, (model: ModelResult) => Estimate | undefined> = {
  mind: ({ lobId }) => lobId?.mind,
  fid: ({ lobId }) => lobId?.fid,
  l1: ({ summary }) => summary?.l1.mean,
  wasserstein: ({ summary }) => summary?.wasserstein.mean,
  ks: ({ summary }) => summary?.ks.mean,
  impact: ({ impact }) => impact?.distance,
};

const UNBOUNDED = ["mind", "fid", "wasserstein", "impact"];
const HIGHEST_USABLE_FLOOR = 0.5;

const MEASURES = [...Object.keys(HEADLINES), ...SCORES.map(({ name }) => name)];

/** From "mind=12" or "l1=3x". With `anyName`, a name that is not built in may be a plugin's. */
export function parseThreshold(text: string, anyName: boolean = false): Threshold {
  const [, name, number, times] = /^(.+?)\s*=\s*(\d*\.?\d+(?:e[-+]?\d+)?)\s*([x×]?)$/i.exec(text.trim()) ?? [];
  if (!name)
    throw new InputError(`Expected a threshold such as mind=12, or l1=3x for 3 times the floor, not "${text}".`);
  return {
    measure: anyName ? name : choose("measure", name, MEASURES),
    limit: Number(number),
    timesFloor: times !== "",
  };
}

/** A sentence for each model that passes a threshold. So do a copy, an empty model and a measure that cannot be judged. */
export function checkThresholds({ models }: Result, thresholds: readonly Threshold[]): string[] {
  const round = (value: number): number => Number(value.toPrecision(4));
  return models.flatMap((model) => {
    if (thresholds.length > 0 && model.copied) return `${model.name} is a copy of the real data.`;
    if (thresholds.length > 0 && isEmpty(model)) return `${model.name} holds only empty books.`;
    return thresholds.flatMap(({ measure: asked, limit, timesFloor }) => {
      const measure = choose("measure", asked, [
        ...new Set([...MEASURES, ...models.flatMap(({ scores }) => Object.keys(scores))]),
      ]);
      const estimate = HEADLINES[measure]?.(model) ?? model.scores[measure]?.l1;
      if (!estimate || (timesFloor && estimate.floor === null)) return `${model.name} has no ${measure} to check.`;
      const most = timesFloor ? limit * (estimate.floor ?? 0) : limit;
      // L1 and KS cannot pass 1, so against such a floor the check could not fail.
      if (timesFloor && !UNBOUNDED.includes(measure) && most >= 1 && (estimate.floor ?? 0) >= HIGHEST_USABLE_FLOOR)
        return `${model.name}: there is too little data to check ${measure}, whose floor is ${round(estimate.floor ?? 0)} of 1.`;
      const basis = timesFloor ? `, ${limit} times the floor` : "";
      return estimate.value > most
        ? `${model.name}: ${measure} is ${round(estimate.value)}, above ${round(most)}${basis}.`
        : [];
    });
  });
}

/** A sentence for each fault in the data, real or generated. */
export function checkFaults({ real, models }: Result): string[] {
  return [real, ...models].flatMap(({ name, problems }) =>
    problems
      .filter(({ fault }) => fault)
      .map(
        ({ count, description, file, line }) =>
          `${name}: ${problemPhrase({ count, description })}, first at ${file ?? "row"}${file ? ":" : " "}${line}.`,
      ),
  );
}
