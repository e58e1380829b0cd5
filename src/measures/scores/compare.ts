import type { Distances, ScoreResult } from "../../result/result.js";
import { correlation, total } from "../../stats/describe.js";
import type { Selection } from "../../stats/resampling/selection.js";
import { rankTables, type SparseRows, type Table } from "../../stats/table.js";
import type { Draft } from "../draft.js";
import { compareSamples, type Method } from "./compare-samples.js";
import { drawHistogram } from "./drawing.js";

/** How the sequences of a side were cut into blocks. */
export interface Cutting {
  blockOfSegment: Int32Array;
  /** The blocks that go on from the block before them. */
  continuing: number[];
}

export interface ScoreRequest {
  tables: [real: Table[], generated: Table[]];
  whole?: Selection;
  runs: Selection[];
  /** Of the real side and then the generated one. */
  cuttings: Cutting[];
}

export interface ScoreComparison {
  whole?: Draft<Omit<ScoreResult, "unit">>;
  /** Undefined for a run in which the score has no value. */
  runs: (Draft<Distances> | undefined)[];
  /** On each side, between the means of neighbouring blocks; NaN where there are too few. */
  neighbourCorrelations: number[];
}

export function compareScore({ tables, whole, runs, cuttings }: ScoreRequest, method: Method): ScoreComparison {
  const { support, sides } = rankTables(tables);
  const samples = { support, real: sides[0], generated: sides[1] };
  const comparison = whole && compareSamples(samples, whole, method);
  return {
    whole: comparison && {
      real: describe(comparison.values, comparison.real),
      generated: describe(comparison.values, comparison.generated),
      ...comparison.distances,
      histogram: drawHistogram(comparison.values, comparison.real, comparison.generated),
    },
    runs: runs.map((run) => compareSamples(samples, run, method)?.distances),
    neighbourCorrelations: cuttings.map((cutting, index) => neighbourCorrelation(support, sides[index], cutting)),
  };
}

function describe(values: Float64Array, counts: Float64Array): { n: number; mean: number } {
  let moment = 0;
  for (let i = 0; i < values.length; i++) moment += values[i] * counts[i];
  const n = total(counts);
  return { n, mean: moment / n };
}

const FEWEST_NEIGHBOURS = 8;

function neighbourCorrelation(support: Float64Array, rows: SparseRows, cutting: Cutting): number {
  const { blockOfSegment, continuing } = cutting;
  if (continuing.length < FEWEST_NEIGHBOURS) return Number.NaN;
  const totals = new Float64Array(blockOfSegment.length);
  const counts = new Float64Array(blockOfSegment.length);
  for (const [segment, block] of blockOfSegment.entries()) {
    for (let entry = rows.starts[segment]; entry < rows.starts[segment + 1]; entry++) {
      totals[block] += rows.counts[entry] * support[rows.ids[entry]];
      counts[block] += rows.counts[entry];
    }
  }
  const means = (back: number): number[] => continuing.map((block) => totals[block - back] / counts[block - back]);
  return correlation(means(0), means(1));
}
