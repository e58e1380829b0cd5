// The shape of a stored study. The compiler holds it to the types; fields that it does not name are allowed.
import * as z from "zod";
import type { Study } from "../../result/study.js";
import { estimate, points } from "../result-schema.js";

const { object, array, boolean, string, literal } = z;
const number = z.number();
const maybe = number.nullable();
const numbers = array(number);
const words = array(string());
const attacked = object({ value: number, floor: number, ratio: maybe });
const above = object({ mean: number, standardError: maybe }).nullable();
const needed = object({ value: number, bound: z.enum(["at most", "more than"]).nullable() }).nullable();
const UNEVEN = "expected lists of matching lengths";

const common = object({
  schema: literal(1),
  settings: object({
    version: string(),
    seed: number,
    runtime: z.enum(["native", "wasm"]).nullable(),
    device: z.enum(["cpu", "webgpu", "cuda"]).default("cpu"),
    networks: array(object({ name: string(), hash: string().nullable(), protocol: z.enum(["robust", "published"]) })),
  }),
  data: array(object({ name: string(), instrument: string(), rows: number, levels: number, tick: number })).min(1),
  notes: words,
});

function allHave(length: number, lists: readonly { length: number }[]): boolean {
  return lists.every((list) => list.length === length);
}

const stability = common
  .extend({
    study: literal("stability"),
    windows: number,
    parts: array(object({ name: string(), instrument: string() })).min(2),
    mind: array(numbers),
    within: maybe,
    between: maybe,
  })
  .refine(({ parts, mind }) => allHave(parts.length, [mind, ...mind]), UNEVEN);

const perturbation = object({
  name: string(),
  strengths: numbers,
  mind: array(numbers),
  mean: numbers,
  deviation: array(maybe),
  reversals: number,
  paths: array(object({ strength: number, mids: array(maybe) })).min(1),
}).refine(({ strengths, mean, deviation }) => allHave(strengths.length, [mean, deviation]), UNEVEN);

const sensitivity = common.extend({
  study: literal("sensitivity"),
  windows: number,
  priceDeviations: numbers,
  perturbations: array(perturbation),
});

const momentAttack = common.extend({
  study: literal("moment-attack"),
  windows: number,
  threshold: number,
  momentLoss: number,
  feasible: boolean(),
  fid: attacked,
  mind: attacked,
  steps: array(object({ phase: z.enum(["distortion", "polishing"]), momentLoss: number, shapeLoss: number })),
  map: object({ real: points, generated: points }),
});

const deepBookAttack = common
  .extend({
    study: literal("deep-book-attack"),
    days: array(
      object({
        changed: number,
        windows: number,
        mind: attacked,
        scores: z.record(string(), object({ l1: attacked, wasserstein: attacked })),
      }),
    ),
    mind: above,
    l1: above,
    wasserstein: above,
    scores: z.record(string(), object({ l1: above, wasserstein: above })),
  })
  .refine(({ data, days }) => data.length === days.length, UNEVEN);

const checkpoints = common.extend({
  study: literal("checkpoints"),
  windows: number,
  models: words,
  checkpoints: array(
    object({ name: string(), step: maybe, loss: maybe, mind: array(estimate.nullable()), ranking: words }),
  ).min(1),
});

const distortion = object({
  name: string(),
  meaning: string(),
  heldOut: boolean(),
  strengths: numbers,
  curves: array(array(object({ rates: array(maybe), needed }))),
  relativeData: array(needed),
}).refine(({ strengths, curves }) => allHave(strengths.length, curves), UNEVEN);

const power = common
  .extend({
    study: literal("power"),
    level: number,
    target: number,
    trials: number,
    falseAlarmTrials: number,
    permutations: number,
    blocks: number,
    blockRows: number,
    sizes: numbers.min(1),
    priceDeviation: number,
    scores: words,
    measures: array(
      object({
        name: string(),
        falseAlarms: array(maybe),
        falseAlarmRate: maybe,
        relativeData: object({ all: maybe, heldOut: maybe, others: maybe }),
      }),
    ),
    distortions: array(distortion),
  })
  .refine(({ measures, distortions }) => {
    const byMeasure = distortions.flatMap(({ curves, relativeData }) => [curves, relativeData]);
    return allHave(measures.length, byMeasure);
  }, UNEVEN);

export const studySchema: z.ZodType<Study> = z.discriminatedUnion("study", [
  stability,
  sensitivity,
  momentAttack,
  deepBookAttack,
  checkpoints,
  power,
]);
