import type { ZodType } from "zod";
import { frozen } from "../../nn/parameters.js";
import type { Generator } from "../generator.js";
import { type Learned, learnedGenerator } from "../learned/learned.js";
import type { Preset } from "../learned/options.js";
import { withLikelihoodNote } from "../tokens/learning.js";
import { tokenSampler } from "../tokens/sampler.js";
import { write } from "./author.js";
import { Tokeniser } from "./byte-pairs.js";
import {
  type Codec,
  codecSchema,
  config4Schema,
  config6Schema,
  presets4,
  presets6,
  type RwkvConfig,
} from "./config.js";
import { ALPHABET } from "./lines.js";
import { logits } from "./network.js";
import { plan } from "./plan.js";
import { openPredictor } from "./predictor.js";

function rwkv<Sizes extends RwkvConfig>(
  name: string,
  schema: ZodType<Sizes>,
  presets: Record<Preset, Sizes>,
): Generator<Learned<Sizes, Codec>> {
  return withLikelihoodNote(
    learnedGenerator<Sizes, Codec>({
      name,
      makes: "messages",
      config: schema,
      presets,
      codec: codecSchema,
      plan,
      declare: (parameter, config, codec) => logits({ parameter, config, codec }, 1, config.context),
      async open({ config, codec, weights }) {
        const language = { tokeniser: new Tokeniser(ALPHABET, codec.merges), context: config.context, codec };
        return tokenSampler(
          codec.sizes,
          (batch) => openPredictor({ parameter: frozen(weights), config, codec }, batch),
          (venue, { prompt }) => write(venue, prompt, language),
        );
      },
    }),
  );
}

export const rwkv4 = rwkv("rwkv4", config4Schema, presets4);
export const rwkv6 = rwkv("rwkv6", config6Schema, presets6);
