import { z } from "zod";
import { SCHEDULE, upTo } from "../learned/config.js";
import type { Preset } from "../learned/options.js";
import { CODEC } from "../tokens/learning.js";
import { ALPHABET } from "./lines.js";

/** RWKV-6 is trained in chunks of this many tokens. */
export const CHUNK = 16;

const SHARED = {
  width: upTo(4096).min(2),
  layers: upTo(48),
  /** Tokens at most; small data may not give as many. */
  vocabulary: upTo(30_000).min(ALPHABET.length),
  /** Tokens in a training sequence. */
  context: upTo(65_536).multipleOf(CHUNK),
  weightDecay: z.number().min(0).max(1),
  ...SCHEDULE,
};

export const config4Schema = z.object(SHARED);
export const config6Schema = z
  .object({ ...SHARED, headSize: upTo(256), mixRank: upTo(256), decayRank: upTo(256) })
  .refine(({ width, headSize }) => width % headSize === 0, "Expected width to be a multiple of headSize");

export type Rwkv4Config = z.infer<typeof config4Schema>;
export type Rwkv6Config = z.infer<typeof config6Schema>;
export type RwkvConfig = Rwkv4Config | Rwkv6Config;

export const presets4: Record<Preset, Rwkv4Config> = {
  small: {
    width: 64,
    layers: 2,
    vocabulary: 384,
    context: 256,
    weightDecay: 0.05,
    steps: 1600,
    batch: 16,
    learningRate: 0.008,
  },
  published: {
    width: 768,
    layers: 12,
    vocabulary: 10_000,
    context: 1024,
    weightDecay: 0.1,
    steps: 100_000,
    batch: 1,
    learningRate: 0.0006,
  },
};

export const presets6: Record<Preset, Rwkv6Config> = {
  small: { ...presets4.small, headSize: 16, mixRank: 8, decayRank: 16 },
  published: { ...presets4.published, headSize: 64, mixRank: 32, decayRank: 64 },
};

const token = z.int().nonnegative();

export const codecSchema = z.object({
  ...CODEC,
  merges: z
    .array(z.tuple([token, token]))
    .refine((merges) => merges.every((pair, i) => Math.max(...pair) < ALPHABET.length + i), "Expected earlier tokens"),
  /** The largest size in training. */
  mostLots: z.number().min(1),
  /** Whether the data has messages beyond the levels that its books show. A LOBSTER file has none. */
  beyondView: z.boolean(),
});

export type Codec = z.infer<typeof codecSchema>;
