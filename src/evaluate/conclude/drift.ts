import type { Draft } from "../../measures/draft.js";
import { offTheFloor, onset, type RunVerdict } from "../../measures/drift.js";
import type { Drift } from "../../result/result.js";
import { mean } from "../../stats/describe.js";
import { combine } from "../../stats/resampling/resampled.js";
import type { Measurement } from "../measure/pairing.js";

/** Fewer rollouts have too few permutations to reach p ≤ 0.01. */
const FEWEST_ROLLOUTS = 10;

/** `shared` names the scores to average, where there is a choice. */
export function summariseDrift({ horizon, runs }: Measurement, shared: readonly string[]): Draft<Drift> | null {
  if (runs.length === 0) return null;
  const verdicts = new Map<string, RunVerdict[]>(Object.keys(horizon).map((name) => [name, []]));
  if (runs.some(({ mind }) => mind)) verdicts.set("mind", []);
  const curve = runs.map(({ from, to, rollouts, mind }) => {
    const scores = Object.entries(horizon).flatMap(([name, own]) => {
      const run = own.find((candidate) => candidate.from === from);
      return run ? { name, distance: run.l1 } : [];
    });
    // MIND has permutations of its own.
    for (const family of rollouts < FEWEST_ROLLOUTS ? [] : [scores, mind ? [{ name: "mind", distance: mind }] : []]) {
      const off = offTheFloor(family.map(({ distance }) => distance));
      for (const [index, { name, distance }] of family.entries())
        verdicts.get(name)?.push({ from, off: off[index], distance });
    }
    const averaged = scores.flatMap(({ name, distance }) =>
      shared.length === 0 || shared.includes(name) ? distance : [],
    );
    return { from, to, l1: averaged.length > 0 ? combine(averaged, mean) : null, mind };
  });
  const byScore = Object.fromEntries([...verdicts].map(([name, own]) => [name, onset(own)]));
  const onsets = Object.values(byScore).filter((step) => step !== null);
  return {
    leavesFloorAt: onsets.length > 0 ? Math.min(...onsets) : null,
    tested: runs[0].rollouts >= FEWEST_ROLLOUTS,
    byScore,
    runs: curve,
  };
}
