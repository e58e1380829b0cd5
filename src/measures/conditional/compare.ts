import type { ConditionalResult } from "../../result/result.js";
import { countedQuantiles } from "../../stats/bins.js";
import { sum } from "../../stats/describe.js";
import { combine, type Resampled } from "../../stats/resampling/resampled.js";
import type { Selection } from "../../stats/resampling/selection.js";
import { rankTables, type SparseRows, type Table, totalCounts } from "../../stats/table.js";
import type { Draft } from "../draft.js";
import { type Comparison, compareSamples, type Method } from "../scores/compare-samples.js";
import { drawHistogram } from "../scores/drawing.js";

const DECILES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

/**
 * The distance within each group of the condition, averaged with the group's share of the pooled values as weight.
 * Groups are the condition's deciles or, with `everyValue`, its distinct values. One that a side never visits has no
 * distance, and lowers `coverage`. Undefined if that leaves no group.
 */
export function compareConditional(
  tables: [real: Table[], generated: Table[]],
  everyValue: boolean,
  selection: Selection,
  method: Method,
): Draft<ConditionalResult> | undefined {
  const scores = rankTables(tables);
  const { support: conditions, sides } = rankTables(tables, "given");
  if (conditions.length === 0) return undefined;
  const [realCounts, generatedCounts] = sides.map((side) => totalCounts(side, conditions.length));
  const pooled = { values: conditions, counts: realCounts.map((count, i) => count + generatedCounts[i]) };
  const tops = everyValue ? [...conditions] : [...countedQuantiles(pooled, DECILES), Number.POSITIVE_INFINITY];

  const groups: { from: number; to: number; count: number; comparison: Comparison }[] = [];
  let end = 0;
  for (const top of tops) {
    const first = end;
    while (end < conditions.length && conditions[end] <= top) end++;
    if (first === end) continue;
    const [real, generated] = scores.sides.map((side, i) => within(side, sides[i].ids, first, end));
    const comparison = compareSamples({ support: scores.support, real, generated }, selection, method);
    const count = sum(pooled.counts.subarray(first, end));
    if (comparison) groups.push({ from: conditions[first], to: conditions[end - 1], count, comparison });
  }
  if (groups.length === 0) return undefined;

  const covered = sum(groups.map(({ count }) => count));
  const average = (pick: (distances: Comparison["distances"]) => Resampled | undefined): Resampled =>
    combine(
      groups.flatMap(({ comparison }) => pick(comparison.distances) ?? []),
      (values, indices) =>
        sum(values.map((value, i) => value * groups[indices[i]].count)) / sum(indices.map((i) => groups[i].count)),
    );
  const custom = Object.keys(method.customDistances).map((name) => [name, average((all) => all.custom?.[name])]);
  return {
    l1: average((all) => all.l1),
    wasserstein: average((all) => all.wasserstein),
    ks: average((all) => all.ks),
    ...(custom.length > 0 && { custom: Object.fromEntries(custom) }),
    coverage: covered / sum(pooled.counts),
    groups: groups.map(({ from, to, count, comparison: { distances, values, real, generated } }) => ({
      from,
      to,
      weight: count / covered,
      l1: distances.l1.value,
      histogram: drawHistogram(values, real, generated),
    })),
  };
}

/** The entries whose condition has a rank from `first` up to `end`. */
function within(rows: SparseRows, conditionRanks: Uint32Array, first: number, end: number): SparseRows {
  const starts = new Uint32Array(rows.starts.length);
  const ids = new Uint32Array(rows.ids.length);
  const counts = new Uint32Array(rows.ids.length);
  let kept = 0;
  for (let item = 1, entry = 0; item < starts.length; item++) {
    for (; entry < rows.starts[item]; entry++) {
      if (conditionRanks[entry] < first || conditionRanks[entry] >= end) continue;
      ids[kept] = rows.ids[entry];
      counts[kept++] = rows.counts[entry];
    }
    starts[item] = kept;
  }
  return { starts, ids, counts };
}
