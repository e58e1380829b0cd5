// What the parts of an RWKV block share. x is [B, T, D] throughout.
import * as op from "../../nn/ops/index.js";
import { type Initialiser, type Parameter, uniform } from "../../nn/parameters.js";
import { lengthOf, type Tensor } from "../../nn/tensor.js";
import type { Memory } from "../tokens/stepper.js";

export interface Layer {
  parameter: Parameter;
  /** With it, T is 1 and the layer is recurrent. */
  memory?: Memory;
  /** Its place among `layers`, on which its starting weights depend. */
  index: number;
  layers: number;
}

/** The same layer, with the names of its parameters and states under `name`. */
export function within(name: string, { parameter, memory, ...place }: Layer): Layer {
  return {
    ...place,
    parameter: (own, shape, initialise) => parameter(`${name}.${own}`, shape, initialise),
    memory: memory && {
      recall: (own, shape) => memory.recall(`${name}.${own}`, shape),
      keep: (own, state) => memory.keep(`${name}.${own}`, state),
    },
  };
}

/** A linear map without a bias. */
export function project(parameter: Parameter, name: string, x: Tensor, units: number, start?: Initialiser): Tensor {
  const channels = lengthOf(x, -1);
  return op.linear(x, parameter(`${name}.weight`, [channels, units], start ?? uniform(1 / Math.sqrt(channels))));
}

/** The token shift: for any name, x moved towards the token before by a learned share of each channel, plus `extra`. */
export function blender(
  { parameter, memory, index, layers }: Layer,
  x: Tensor,
): (name: string, extra?: Tensor) => Tensor {
  const width = lengthOf(x, -1);
  memory?.keep("last", x);
  const change = op.sub(memory ? memory.recall("last", x.shape) : op.shift(x, 1, 1), x);
  return (name, extra) => {
    const share = parameter(`${name}.blend`, [width], (_, channel) => 1 - (channel / width) ** (1 - index / layers));
    return op.add(x, op.mul(change, extra ? op.add(extra, share) : share));
  };
}

/** From 0 in the first layer to 1 in the last. */
export function depthOf({ index, layers }: Layer): number {
  return index / Math.max(1, layers - 1);
}

/** The log of each channel's rate of decay starts between `slowest` and `fastest`; deeper layers remember longer. */
export function logDecay(layer: Layer, width: number, slowest: number, fastest: number): Tensor {
  const start: Initialiser = (_, channel) =>
    slowest + (fastest - slowest) * (channel / (width - 1)) ** (0.7 + 1.3 * depthOf(layer));
  return layer.parameter("decay", [width], start);
}

export function zigzag(channel: number): number {
  return ((channel + 1) % 3) - 1;
}
