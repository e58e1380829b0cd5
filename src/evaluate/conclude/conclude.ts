import { VERSION } from "../../common/version.js";
import { settle } from "../../measures/draft.js";
import { currentDevice } from "../../nn/device.js";
import type { ModelResult, Result } from "../../result/result.js";
import type { Evaluation } from "../evaluate.js";
import type { Job } from "../job.js";
import { summariseDrift } from "./drift.js";
import { notesOnResult } from "./notes.js";
import { isRanked, markIfEmpty, placeOf, rank } from "./ranking.js";
import { sharedConditionals, sharedScores, summarise } from "./summary.js";

/** Summarises and ranks the models, and reads off every estimate. */
export function conclude(
  job: Job,
  evaluation: Omit<Evaluation, "tick"> & { tick: number | null },
  chosenScores?: string[],
): Result {
  const { real, tick, levels, runtime } = evaluation;
  const marked = evaluation.models.map(markIfEmpty);
  const scores = chosenScores ?? sharedScores(marked);
  const conditionals = sharedConditionals(marked);
  const drafts = marked.map((model) => {
    const { runs: _, ...measured } = model;
    const withConditionals = scores.length > 0 && conditionals.length > 0;
    return {
      ...measured,
      summary: summarise(model, scores),
      summaryWithConditional: withConditionals ? summarise(model, [...scores, ...conditionals]) : null,
      drift: summariseDrift(model, scores),
    };
  });
  const ranking = rank(
    drafts.filter(isRanked).map(({ name, lobId, summary }) => ({ name, mind: lobId?.mind, l1: summary?.l1.mean })),
  );
  const models = drafts.map(({ name, ...draft }) =>
    settle<ModelResult>({ name, rank: placeOf(ranking, name), ...draft }),
  );
  const { protocol, seed, resamples, measures, binWidth } = job;
  const settings = {
    protocol,
    seed,
    version: VERSION,
    resamples,
    runtime,
    device: currentDevice(),
    measures,
    tick,
    levels,
    binWidth,
    simulated: false,
  };
  const result = { schema: 1 as const, settings, real, models, ranking };
  return { ...result, notes: [...new Set([...evaluation.notes, ...notesOnResult(result)])] };
}
