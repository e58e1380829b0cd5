// The shape of a stored result. The compiler holds it to the types; fields that it does not name are allowed.
import * as z from "zod";
import type { Result } from "../result/result.js";

const { object, array, boolean, string } = z;
const number = z.number();
const maybe = number.nullable();
const words = array(string());
const series = array(maybe);
const byName = <Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> => z.record(string(), value);

export const estimate = object({ value: number, low: maybe, high: maybe, floor: maybe, pValue: maybe, halves: maybe });
const distances = object({ l1: estimate, wasserstein: estimate, ks: estimate, custom: byName(estimate).optional() });
const averages = object({ mean: estimate, median: estimate, iqm: estimate });
const summary = object({ count: number, scores: words, l1: averages, wasserstein: averages, ks: averages });
const spread = object({ mean: number, deviation: maybe });
const sample = object({ n: number, mean: number });
const band = object({ low: series, high: series });
const fidelity = object({ precision: number, density: number, coverage: number });
export const points = array(z.tuple([number, number]));

const histogram = object({ edges: array(number), real: array(number), generated: array(number) }).refine(
  ({ edges, real, generated }) => real.length === generated.length && real.length === Math.max(0, edges.length - 1),
  "expected one share a side for each bar",
);

const finding = object({
  verdict: z.enum(["pass", "fail", "undetermined"]),
  statistic: maybe,
  grid: z.enum(["clock", "event"]).nullable(),
  detail: string(),
});

const data = object({
  name: string(),
  rows: number,
  sequences: number,
  levels: number,
  blocks: number,
  blockRows: number,
  problems: array(
    object({
      kind: string(),
      description: string(),
      count: number,
      file: string().nullable(),
      line: maybe,
      fault: boolean(),
    }),
  ),
  ignored: words,
});

const model = data.extend({
  rank: maybe,
  copiedShare: maybe,
  copied: boolean(),
  oracle: boolean(),
  optimistic: string().nullable(),
  unmatched: words,
  skipped: array(object({ what: string(), why: string() })),
  scores: byName(distances.extend({ unit: string(), real: sample, generated: sample, histogram })),
  summary: summary.nullable(),
  summaryWithConditional: summary.nullable(),
  conditional: byName(
    distances.extend({
      coverage: number,
      groups: array(object({ from: number, to: number, weight: number, l1: number, histogram })),
    }),
  ),
  horizon: byName(array(distances.extend({ from: number, to: number }))),
  drift: object({
    leavesFloorAt: maybe,
    tested: boolean(),
    byScore: byName(maybe),
    runs: array(object({ from: number, to: number, l1: estimate.nullable(), mind: estimate.nullable() })),
  }).nullable(),
  impact: object({
    lags: array(number),
    curves: byName(object({ real: series, generated: series, realBand: band, generatedBand: band, distance: maybe })),
    distance: estimate,
  }).nullable(),
  facts: object({
    passed: number,
    realPassed: number,
    agreed: number,
    compared: number,
    tests: array(object({ fact: number, name: string(), real: finding, generated: finding })),
  }).nullable(),
  lobId: object({
    network: string(),
    hash: string(),
    windows: number,
    stride: object({ real: number, generated: number }),
    levels: number,
    mind: estimate,
    fid: estimate,
    copied: boolean(),
    fidelity: object({ windows: number, generated: fidelity, real: fidelity }).nullable(),
    furthest: array(object({ file: string(), row: number, distance: number, timesTypical: maybe })),
    map: object({ real: points, generated: points }),
  }).nullable(),
  discriminator: object({
    auc: object({ value: number, low: maybe, high: maybe }),
    trainExamples: number,
    testExamples: number,
  }).nullable(),
  trend: object({
    seeds: number,
    horizons: array(object({ horizon: number, majority: number, real: spread, mixed: spread })),
  }).nullable(),
});

const rankedBy = z.enum(["mind", "l1"]);

const leaderboardRows = array(
  object({
    model: string(),
    rank: maybe,
    stockDays: number,
    mind: spread.nullable(),
    l1: spread.nullable(),
    wasserstein: spread.nullable(),
    facts: spread.nullable(),
    impact: spread.nullable(),
  }),
);

export const resultSchema: z.ZodType<Result> = object({
  schema: z.literal(1),
  settings: object({
    protocol: z.enum(["robust", "published"]),
    seed: number,
    version: string(),
    resamples: number,
    runtime: z.enum(["native", "wasm"]).nullable(),
    device: z.enum(["cpu", "webgpu", "cuda"]).default("cpu"),
    // A later release may know more measures.
    measures: array(z.custom<Result["settings"]["measures"][number]>((name) => typeof name === "string")),
    tick: maybe,
    levels: number,
    binWidth: number,
    simulated: boolean(),
  }),
  real: data,
  models: array(model),
  ranking: object({
    by: rankedBy.nullable(),
    mind: words.nullable(),
    l1: words.nullable(),
    disagree: boolean(),
    differences: array(
      object({
        measure: rankedBy,
        better: string(),
        worse: string(),
        value: number,
        low: maybe,
        high: maybe,
        distinct: boolean(),
      }),
    ),
  }),
  leaderboard: object({
    figuresFrom: string(),
    overall: leaderboardRows,
    stocks: array(object({ stock: string(), rows: leaderboardRows })),
  }).optional(),
  notes: words,
});
