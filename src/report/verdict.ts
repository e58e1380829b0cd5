// What a result says about the models together, in sentences.

import { counted, figure, listed, sentence, whole } from "../common/words.js";
import type { Estimate, ModelResult, Result } from "../result/result.js";
import { SIGNIFICANT, timesFloor, whyUnranked } from "./findings.js";

export const SIMULATED = "All data here is simulated, the side called real too.";
export const FLOOR = "The floor is what real data scores against itself.";
export const MEASURE_NAMES = { mind: "MIND", l1: "mean L1" };

/** Best first, then those without a rank in the order given. */
export function inRankOrder({ models }: Result): ModelResult[] {
  const last = Number.MAX_SAFE_INTEGER;
  return models.toSorted((a, b) => (a.rank ?? last) - (b.rank ?? last));
}

export function headlineEstimate(model: ModelResult, measure: "mind" | "l1"): Estimate | null {
  return (measure === "mind" ? model.lobId?.mind : model.summary?.l1.mean) ?? null;
}

function standing(estimate: Estimate, measure: "mind" | "l1"): string {
  const ratio = timesFloor(estimate);
  return `${MEASURE_NAMES[measure]} is ${ratio === null ? figure(estimate.value) : `${ratio} times the floor`}`;
}

/** Which model is closest, and whether it can be told from real data by either measure. */
export function headline(result: Result): string | null {
  const ranked = inRankOrder(result).filter(({ rank }) => rank !== null);
  if (ranked.length === 0) return null;
  const [best] = ranked;
  const measured = (["mind", "l1"] as const).flatMap((measure) => {
    const estimate = headlineEstimate(best, measure);
    return estimate ? [{ words: standing(estimate, measure), pValue: estimate.pValue }] : [];
  });
  const tested = measured.flatMap(({ pValue }) => pValue ?? []);
  const evidence = measured.length > 0 ? `: ${listed(measured.map(({ words }) => words))}.` : ".";
  const closest = `${best.name} is closest to the real data`;
  if (tested.length === 0) return `${ranked.length > 1 ? closest : best.name}${evidence}`;
  if (tested.some((pValue) => pValue <= SIGNIFICANT)) {
    return `${ranked.length > 1 ? `${closest}, but differs from it` : `${best.name} differs from the real data`}${evidence}`;
  }
  const subject =
    ranked.length > 1 ? `${closest}, and cannot be told from it` : `${best.name} cannot be told from the real data`;
  return `${subject} at this sample size${evidence}`;
}

/** Where the ranking is not to be taken at its word: disagreement, ties between neighbours, copies and oracles. */
export function caveats({ ranking, models }: Result): string[] {
  const sentences: string[] = [];
  if (ranking.disagree && ranking.l1) {
    sentences.push(`MIND and mean L1 disagree: by mean L1 the order is ${ranking.l1.join(", ")}.`);
  }
  for (const measure of ["mind", "l1"] as const) {
    const order = ranking[measure] ?? [];
    const ties = ranking.differences
      .filter((pair) => pair.measure === measure && !pair.distinct)
      .filter(({ better, worse }) => Math.abs(order.indexOf(worse) - order.indexOf(better)) === 1);
    if (ties.length === 0) continue;
    const other = measure === "mind" ? "l1" : "mind";
    const settled = ties.every(({ better, worse }) =>
      ranking.differences.some(
        (pair) => pair.measure === other && pair.distinct && pair.better === better && pair.worse === worse,
      ),
    );
    const pairs = listed(
      ties.map(({ better, worse }) => `${better} from ${worse}`),
      5,
    );
    sentences.push(
      `By ${MEASURE_NAMES[measure]}, this data cannot tell ${pairs}${settled ? `; by ${MEASURE_NAMES[other]} it can` : ""}.`,
    );
  }
  return [...sentences, ...models.flatMap((model) => whyUnranked(model) ?? [])];
}

/** What the two ranking measures were computed with. */
export function basis({ models, leaderboard }: Result): string[] {
  const lobId = models.find((model) => model.lobId)?.lobId;
  const summary = models.find((model) => model.summary)?.summary;
  const day = leaderboard ? ` on ${leaderboard.figuresFrom}` : "";
  return [
    ...(lobId
      ? [
          `MIND: distance between embeddings by network ${lobId.network}, n = ${whole(lobId.windows)} windows${lobId.levels > 0 ? ` of ${counted(lobId.levels, "level")}` : ""}${day}.`,
        ]
      : []),
    ...(summary
      ? [`Mean L1: gap between the histograms of ${counted(summary.count, "score")}; 0 is equal, 1 is no overlap.`]
      : []),
  ];
}

/** Gathers the models that have the same thing to say, and names them unless it is all of them. */
function shared(models: ModelResult[], say: (model: ModelResult) => string[]): string[] {
  const speakers = new Map<string, string[]>();
  for (const model of models) {
    for (const words of say(model)) speakers.set(words, [...(speakers.get(words) ?? []), model.name]);
  }
  return [...speakers].map(([words, names]) =>
    names.length < models.length ? `(${listed(names, 4)}) ${words}` : words,
  );
}

/** One sentence per reason. */
export function skippedByReason({ models }: Result, most?: number): string[] {
  return shared(models, ({ skipped }) =>
    [...new Set(skipped.map(({ why }) => why))].map((reason) => {
      const names = skipped.filter(({ why }) => why === reason).map(({ what }) => what);
      return `${listed(names, most)}: ${sentence(reason)}`;
    }),
  );
}

/** The result's notes, after any warning about its p-values that they do not hold already. */
export function allNotes({ models, notes }: Result): string[] {
  const warnings = shared(models, ({ optimistic }) =>
    optimistic === null || notes.some((note) => note.includes(optimistic))
      ? []
      : [`P-values and intervals are optimistic: ${sentence(optimistic)}`],
  );
  return [...warnings, ...notes];
}
