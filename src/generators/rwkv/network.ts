// The RWKV language model: an embedding, blocks of time mixing and channel mixing, and an untied head.
import * as op from "../../nn/ops/index.js";
import { type Parameter, zeros } from "../../nn/parameters.js";
import { input, type Tensor } from "../../nn/tensor.js";
import { embedding, norm, surprise } from "../tokens/layers.js";
import type { Memory } from "../tokens/stepper.js";
import type { Codec, RwkvConfig } from "./config.js";
import { blender, type Layer, project, within } from "./layer.js";
import { ALPHABET } from "./lines.js";
import { timeMix4 } from "./time-mix-4.js";
import { timeMix6 } from "./time-mix-6.js";

export interface Network {
  parameter: Parameter;
  config: RwkvConfig;
  codec: Pick<Codec, "merges">;
  /** With it the network is recurrent, and a sequence is one step. */
  memory?: Memory;
}

function channelMix(layer: Layer, x: Tensor, hidden: number): Tensor {
  const { parameter } = layer;
  const width = x.shape[2];
  const blend = blender(layer, x);
  const keys = op.squaredRelu(project(parameter, "key", blend("key"), hidden));
  const receptance = op.sigmoid(project(parameter, "receptance", blend("receptance"), width, zeros));
  return op.mul(receptance, project(parameter, "value", keys, width, zeros));
}

/** The input "tokens" [B, T] → the logits of each next token [B, T, vocabulary]. */
export function logits({ parameter, config, codec, memory }: Network, batch: number, steps: number): Tensor {
  const { width, layers } = config;
  const vocabulary = ALPHABET.length + codec.merges.length;
  const hidden = "headSize" in config ? 32 * Math.max(1, Math.floor((3.5 * width) / 32)) : 4 * width;
  let x = norm(parameter, "first", embedding(parameter, input("tokens", [batch, steps]), vocabulary, width, 0.02));
  for (let index = 0; index < layers; index++) {
    const [time, channel] = ["time", "channel"].map((part) =>
      within(`${index}.${part}`, { parameter, memory, index, layers }),
    );
    const seen = norm(time.parameter, "in", x);
    x = op.add(x, "headSize" in config ? timeMix6(time, seen, config) : timeMix4(time, seen));
    x = op.add(x, channelMix(channel, norm(channel.parameter, "in", x), hidden));
  }
  return project(parameter, "head", norm(parameter, "last", x), vocabulary);
}

/** The cross-entropy of the input "targets" [B, context], summed with "weights" of the same shape. */
export function loss(network: Network, batch: number): Tensor {
  const shape = [batch, network.config.context];
  return surprise(logits(network, batch, shape[1]), input("targets", shape), input("weights", shape));
}
