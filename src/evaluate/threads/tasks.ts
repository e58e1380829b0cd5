import { compareConditional } from "../../measures/conditional/compare.js";
import { copiedShare, type Traces } from "../../measures/copies/check.js";
import type { FactsPart } from "../../measures/facts/recorder.js";
import type { Embeddings } from "../../measures/lob-id/embeddings.js";
import type { Rules } from "../../measures/protocols.js";
import { compareScore, type ScoreRequest } from "../../measures/scores/compare.js";
import type { Method } from "../../measures/scores/compare-samples.js";
import type { Plan } from "../../stats/resampling/plan.js";
import type { Selection } from "../../stats/resampling/selection.js";
import { narrow } from "../own-embeddings/narrow.js";
import { profileBatch } from "../profile/batch.js";
import { surveySources } from "../profile/survey.js";
import type { Toolbox } from "./toolbox.js";

/** A method without the user's functions, which each thread takes from its own toolbox. */
export type PlainMethod = Omit<Method, "customDistances">;

interface WindowSets {
  real: Embeddings;
  generated: Embeddings;
  selection: Selection;
  seed: number;
}

interface NeighbourSets extends WindowSets {
  /** All windows of both sides, and the block of each real one. */
  everyReal: Embeddings;
  everyGenerated: Embeddings;
  blocks: Int32Array;
}

/** More than are shown, because those that overlap a further one are dropped. */
const FAR_CANDIDATES = 20;

/** Everything that runs on worker threads. Inputs and outputs are plain data, and what is rarely needed loads late. */
const TASKS = {
  survey: surveySources,
  profile: profileBatch,
  score: (input: ScoreRequest & { method: PlainMethod }, { distances }: Toolbox) =>
    compareScore(input, { ...input.method, customDistances: distances }),
  conditional: (
    input: { tables: ScoreRequest["tables"]; everyValue: boolean; selection: Selection; method: PlainMethod },
    { distances }: Toolbox,
  ) =>
    compareConditional(input.tables, input.everyValue, input.selection, {
      ...input.method,
      customDistances: distances,
    }),
  impact: async (input: { real: Float64Array; generated: Float64Array; plan: Plan; rules: Rules }) =>
    (await import("../../measures/impact/compare.js")).compareImpact(
      input.real,
      input.generated,
      input.plan,
      input.rules,
    ),
  facts: async ({ parts, seed }: { parts: FactsPart[]; seed: number }) =>
    (await import("../../measures/facts/judge.js")).judgeFacts(parts, seed),
  copies: (input: { sources: Traces[]; generated: Traces; lengths: number[] }) =>
    copiedShare(input.sources, input.generated, input.lengths),
  neighbours: async ({ real, generated, selection, everyReal, everyGenerated, blocks }: NeighbourSets) => {
    const { furthestWindows, measureFidelity } = await import("../../measures/lob-id/neighbours.js");
    return {
      fidelity: measureFidelity(real, generated, selection.real),
      furthest: furthestWindows(everyReal, everyGenerated, blocks, FAR_CANDIDATES),
    };
  },
  mind: async ({ real, generated, selection, seed }: WindowSets) =>
    (await import("../../measures/lob-id/mind.js")).compareMind(real, generated, selection, seed),
  fid: async ({ selection, seed, withInterval, ...sets }: WindowSets & { withInterval: boolean }) => {
    const [real, generated] = [narrow(sets.real, seed), narrow(sets.generated, seed)];
    return {
      fid: (await import("../../measures/lob-id/fid.js")).compareFid(real, generated, selection, withInterval),
      map: (await import("../../measures/lob-id/map.js")).drawMap(real, generated, seed),
    };
  },
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[0];
export type TaskOutput<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>;
export type Reply<Name extends TaskName> = { output: TaskOutput<Name> } | { refusal: string };

export async function runTask<Name extends TaskName>(
  name: Name,
  input: TaskInput<Name>,
  toolbox: Toolbox,
): Promise<TaskOutput<Name>> {
  return (TASKS[name] as (input: TaskInput<Name>, toolbox: Toolbox) => TaskOutput<Name>)(input, toolbox);
}
