import { frozen } from "../../nn/parameters.js";
import { learnedGenerator } from "../learned/learned.js";
import { withLikelihoodNote } from "../tokens/learning.js";
import { tokenSampler } from "../tokens/sampler.js";
import { Author } from "./author.js";
import { codecSchema, configSchema, presets } from "./config.js";
import { loss } from "./network.js";
import { plan } from "./plan.js";
import { openPredictor } from "./predictor.js";

export const generator = withLikelihoodNote(
  learnedGenerator({
    name: "lobs5",
    makes: "messages",
    config: configSchema,
    presets,
    codec: codecSchema,
    plan,
    declare: (parameter, config, codec) => loss({ parameter, config, codec }, 1),
    open: async ({ config, codec, weights }) =>
      tokenSampler(
        codec.sizes,
        (batch) => openPredictor({ parameter: frozen(weights), config, codec }, batch),
        (venue, { prompt }) => new Author(venue, prompt, config, codec).write(),
      ),
  }),
);
