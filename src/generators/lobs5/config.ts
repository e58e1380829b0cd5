import { z } from "zod";
import { SCHEDULE, upTo } from "../learned/config.js";
import type { Preset } from "../learned/options.js";
import { CODEC } from "../tokens/learning.js";
import { scalesSchema } from "./image.js";
import { vocabularySchema } from "./vocabulary.js";

export const configSchema = z
  .object({
    /** `causal` predicts every next token; `masked` predicts one token of the last message from the whole context. */
    form: z.enum(["causal", "masked"]),
    width: upTo(2048),
    state: upTo(2048),
    stateBlocks: upTo(1024),
    messageLayers: upTo(48),
    fusedLayers: upTo(48),
    /** Ticks in the volume image. */
    image: upTo(2000),
    /** Messages in a training sequence. */
    context: upTo(4096).min(2),
    weightDecay: z.number().min(0).max(1),
    ...SCHEDULE,
  })
  .refine(
    ({ state, stateBlocks }) => state % (2 * stateBlocks) === 0,
    "Expected state to be a multiple of 2 × stateBlocks",
  );

export type Lobs5Config = z.infer<typeof configSchema>;

export const presets: Record<Preset, Lobs5Config> = {
  small: {
    form: "causal",
    width: 48,
    state: 32,
    stateBlocks: 2,
    messageLayers: 1,
    fusedLayers: 2,
    image: 40,
    context: 64,
    weightDecay: 0.02,
    steps: 3000,
    batch: 8,
    learningRate: 0.02,
  },
  published: {
    form: "causal",
    width: 512,
    state: 512,
    stateBlocks: 16,
    messageLayers: 2,
    fusedLayers: 12,
    image: 500,
    context: 500,
    weightDecay: 0.05,
    steps: 100_000,
    batch: 1,
    learningRate: 0.0005,
  },
};

export const codecSchema = z.object({ ...CODEC, vocabulary: vocabularySchema, scales: scalesSchema });

export type Codec = z.infer<typeof codecSchema>;
