// Puts a model that trains a network behind the interface of the classical ones.
import { createHash } from "node:crypto";
import { z } from "zod";
import { choose } from "../../common/choose.js";
import type { Sequence } from "../../market/sequence.js";
import { declareParameters, type Parameter } from "../../nn/parameters.js";
import { sizeOf, type Values } from "../../nn/tensor.js";
import type { FitSettings, Generator, Sampler } from "../generator.js";
import { configure, type Schedule } from "./config.js";
import { type Config, type LearningOptions, PRESETS, type Preset, type SampleOptions } from "./options.js";
import { rowCount, type Split, splitInTime } from "./split.js";
import { runStages, type Stage, type StageRecord, stageRecordSchema } from "./stages.js";

/** How a fit went. */
export interface Training {
  preset: Preset;
  trainingRows: number;
  heldOutRows: number;
  stages: StageRecord[];
}

/** The `parameters` of a fitted file. */
export interface Learned<Sizes, Codec> {
  config: Sizes;
  /** How data becomes the network's numbers and back: scales, vocabularies and the like, as plain JSON. */
  codec: Codec;
  training: Training;
  weights: Values;
}

export interface Plan<Codec> {
  codec: Codec;
  stages: Stage[];
  /** Frees what the stages hold, such as programs. */
  release?(): Promise<void>;
}

export interface LearnedModel<Sizes extends Config & Schedule, Codec>
  extends Pick<Generator<unknown>, "makes" | "sampleOptions"> {
  name: string;
  config: z.ZodType<Sizes>;
  presets: Record<Preset, Sizes>;
  codec: z.ZodType<Codec>;
  /** The same data and seed give the same plan, so that a run can resume. Too little data is an InputError. */
  plan(data: Split, config: Sizes, settings: FitSettings): Promise<Plan<Codec>>;
  /** Builds the network that sampling uses, at any batch size. A file's weights are checked against it. */
  declare(parameter: Parameter, config: Sizes, codec: Codec): void;
  open(fitted: Learned<Sizes, Codec>, options: SampleOptions): Promise<Sampler>;
}

const trainingSchema = z.object({
  preset: z.enum(PRESETS),
  trainingRows: z.int(),
  heldOutRows: z.int(),
  stages: z.array(stageRecordSchema),
});

function fingerprint(data: readonly Sequence[]): string {
  const hash = createHash("sha256");
  for (const { rows, book, timeNs, messages } of data) {
    hash.update(`${rows}`);
    for (const column of [book, timeNs, ...Object.values(messages ?? {})]) if (column) hash.update(column);
  }
  return hash.digest("hex").slice(0, 16);
}

export function learnedGenerator<Sizes extends Config & Schedule, Codec>(
  model: LearnedModel<Sizes, Codec>,
): Generator<Learned<Sizes, Codec>> {
  const presetOf = ({ preset = "small" }: LearningOptions): Preset => choose("preset", preset, PRESETS);
  const configOf = (options: LearningOptions): Sizes =>
    configure(model.config, model.presets[presetOf(options)], options);
  const weights = z.record(z.string(), z.instanceof(Float32Array));
  const parts = z.object({ config: model.config, codec: model.codec, training: trainingSchema, weights });
  const schema = (parts as z.ZodType<Learned<Sizes, Codec>>).superRefine(
    (fitted, context) => {
      const { parameter, tensors } = declareParameters();
      model.declare(parameter, fitted.config, fitted.codec);
      for (const [name, { shape }] of tensors) {
        if (fitted.weights[name]?.length === sizeOf(shape)) continue;
        context.addIssue({ code: "custom", path: ["weights", name], message: `Expected ${sizeOf(shape)} numbers` });
      }
    },
    { when: ({ issues }) => issues.length === 0 },
  );
  return {
    makes: model.makes,
    sampleOptions: model.sampleOptions,
    schema,
    configOf,
    open: (fitted, options = {}) => model.open(fitted, options),

    async fit(data, settings) {
      const config = configOf(settings);
      const split = splitInTime(data);
      const { codec, stages, release } = await model.plan(split, config, settings);
      try {
        const identity = { model: model.name, data: fingerprint(data), seed: settings.seed, ...stringValues(config) };
        const { weights, records } = await runStages(stages, identity, settings);
        const rows = { trainingRows: rowCount(split.training), heldOutRows: rowCount(split.heldOut) };
        return { config, codec, training: { preset: presetOf(settings), ...rows, stages: records }, weights };
      } finally {
        await release?.();
      }
    },
  };
}

function stringValues(config: Config): Record<string, string> {
  return Object.fromEntries(Object.entries(config).map(([name, value]) => [name, String(value)]));
}
