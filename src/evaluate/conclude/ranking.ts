import { orNull } from "../../measures/draft.js";
import type { Difference, Ranking } from "../../result/result.js";
import { type Resampled, upperBound } from "../../stats/resampling/resampled.js";
import type { Measurement } from "../measure/pairing.js";

/** What stands in `skipped` for a model that is left out of the ranking. */
const RANKING = "ranking";

/** A model that has diverged gives NaN or zeros. Its distances are finite, and can beat those of a poor model that works. */
export function markIfEmpty(model: Measurement): Measurement {
  const always = (kind: string): boolean => model.problems.some((own) => own.kind === kind && own.count === model.rows);
  if (isEmpty(model) || !always("empty-ask-side") || !always("empty-bid-side")) return model;
  const why = "every book is empty, as when a model gives only NaN or zeros";
  return { ...model, skipped: [{ what: RANKING, why }, ...model.skipped] };
}

export function isEmpty({ skipped }: Pick<Measurement, "skipped">): boolean {
  return skipped.some(({ what }) => what === RANKING);
}

export function isRanked(model: Pick<Measurement, "copied" | "oracle" | "skipped">): boolean {
  return !model.copied && !model.oracle && !isEmpty(model);
}

export interface Contender {
  name: string;
  mind: Resampled | undefined;
  l1: Resampled | undefined;
}

type Standing = { name: string; distance: Resampled }[];

/** Best first; undefined unless every contender has the measure. */
function standing(contenders: readonly Contender[], measure: Difference["measure"]): Standing | undefined {
  const entries = contenders.flatMap(({ name, [measure]: distance }) => (distance ? { name, distance } : []));
  if (entries.length === 0 || entries.length < contenders.length) return undefined;
  return entries.sort((a, b) => a.distance.value - b.distance.value);
}

/** Models share each bootstrap draw of the real data and of its prompts, so what a draw does to both cancels. */
function differences(order: Standing, measure: Difference["measure"]): Difference[] {
  return order.flatMap((better, place) =>
    order.slice(place + 1).map((worse) => {
      const value = worse.distance.value - better.distance.value;
      const errors = worse.distance.bootstrapped.map((own, draw) =>
        Math.abs(own - better.distance.bootstrapped[draw] - value),
      );
      const radius = upperBound(errors);
      const [low, high] = [orNull(value - radius), orNull(value + radius)];
      return { measure, better: better.name, worse: worse.name, value, low, high, distinct: value > radius };
    }),
  );
}

export function rank(contenders: readonly Contender[]): Ranking {
  const [byMind, byL1] = [standing(contenders, "mind"), standing(contenders, "l1")];
  const [mind, l1] = [byMind, byL1].map((order) => order?.map(({ name }) => name) ?? null);
  return {
    by: mind ? "mind" : l1 ? "l1" : null,
    mind,
    l1,
    disagree: mind !== null && l1 !== null && mind.some((name, place) => name !== l1[place]),
    differences: [...differences(byMind ?? [], "mind"), ...differences(byL1 ?? [], "l1")],
  };
}

/** From 1; null for a model that is not ranked. */
export function placeOf(ranking: Ranking, name: string): number | null {
  return ((ranking.by && ranking[ranking.by])?.indexOf(name) ?? -1) + 1 || null;
}
