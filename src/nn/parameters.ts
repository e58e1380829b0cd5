import { Random } from "../stats/random.js";
import { constant, input, type Shape, sizeOf, type Tensor, type Values } from "./tensor.js";

/** The starting value of entry `index` of a parameter. */
export type Initialiser = (random: Random, index: number) => number;

/**
 * How a network asks for a parameter. The same name gives the same tensor. A network is a plain function that takes one
 * of these, so the one definition serves for training (`declareParameters`) and for use (`frozen`).
 */
export type Parameter = (name: string, shape: Shape, initialise: Initialiser) => Tensor;

export interface Declared {
  parameter: Parameter;
  /** Each parameter asked for so far, as an input of the same name. */
  tensors: Map<string, Tensor>;
  initialWeights(seed: number): Values;
}

export const zeros: Initialiser = () => 0;

export function uniform(bound: number): Initialiser {
  return (random) => (2 * random.uniform() - 1) * bound;
}

/** Glorot and Bengio's initialisation, the default of Keras. */
export function glorot(fanIn: number, fanOut: number): Initialiser {
  return uniform(Math.sqrt(6 / (fanIn + fanOut)));
}

/** He and others' initialisation, which keeps the scale of activations through a deep stack of rectifiers. */
export function he(fanIn: number): Initialiser {
  return uniform(Math.sqrt(6 / fanIn));
}

export function declareParameters(): Declared {
  const tensors = new Map<string, Tensor>();
  const starts = new Map<string, (random: Random) => Float32Array>();
  return {
    tensors,
    parameter(name: string, shape: Shape, initialise: Initialiser): Tensor {
      if (!tensors.has(name)) {
        tensors.set(name, input(name, shape));
        starts.set(name, (random) => new Float32Array(sizeOf(shape)).map((_, i) => initialise(random, i)));
      }
      return tensors.get(name) as Tensor;
    },
    initialWeights: (seed) =>
      Object.fromEntries([...starts].map(([name, start]) => [name, start(new Random(seed, "weights", name))])),
  };
}

/** Parameters as constants, which lets the runtime lay them out for speed. */
export function frozen(weights: Values): Parameter {
  const tensors = new Map<string, Tensor>();
  return (name, shape) => {
    if (!weights[name]) throw new Error(`The weights lack "${name}".`);
    if (!tensors.has(name)) tensors.set(name, constant(weights[name], shape));
    return tensors.get(name) as Tensor;
  };
}
