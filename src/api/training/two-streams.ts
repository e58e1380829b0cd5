// The trunk as the `robust` task trains it. From one row to the next a book hardly changes, and its state, which is
// easier to learn, would take every channel. So the trunk is held to two streams: the first half of each layer's
// channels carries the state, and the second half its changes.
//
// Each kernel starts within its constraint, and is projected onto it in the graph. Its gradient then keeps the
// constraint and so does Adam's step, which leaves the weights those of a plain DeepLOB.
import { add, mul, sum } from "../../nn/ops/index.js";
import type { Initialiser, Parameter } from "../../nn/parameters.js";
import { constant, type Shape, sizeOf, type Tensor } from "../../nn/tensor.js";

/** Prices move less than sizes do, in features. */
const PRICE_GAIN = 3;
const CHANGE_GAIN = 6;
const DIFFERENCE = [-1, 1, 0, 0];
/** The first channels bend at 0, and the others at random places. */
const UNBIASED_CHANNELS = 4;

const readsPrice = (channel: number): boolean => channel % 2 === 1;

/** For the kernel [price or size, 1, C]: each channel reads one of the two, half of them with each sign. */
function priceOrSize([, , units]: Shape): Initialiser {
  return (random, index) => {
    const channel = index % units;
    const weight = (channel & 2 ? 1 : -1) * (0.75 + random.uniform() / 2);
    if (readsPrice(channel) !== index < units) return 0;
    return readsPrice(channel) ? PRICE_GAIN * weight : weight;
  };
}

const bends: Initialiser = (random, channel) =>
  channel < UNBIASED_CHANNELS ? 0 : (readsPrice(channel) ? PRICE_GAIN : 0.5) * (2 * random.uniform() - 1);

function table(shape: Shape, entry: (index: number) => number): Tensor {
  return constant(
    new Float32Array(sizeOf(shape)).map((_, index) => entry(index)),
    shape,
  );
}

/** A kernel [4, C, O] whose second half of outputs are differences between a row and the one before it. */
function differences(parameter: Parameter, name: string, shape: Shape, start: Initialiser): Tensor {
  const [, channels, units] = shape;
  const tap = channels * units;
  const isState = (index: number): boolean => index % units < units / 2;
  const sign = (index: number): number => DIFFERENCE[Math.floor(index / tap)];
  const drawn: number[] = [];
  const kernel = parameter(name, shape, (random, index) => {
    drawn[index] = start(random, index);
    return isState(index) ? drawn[index] : CHANGE_GAIN * sign(index) * drawn[index % tap];
  });
  const signs = table(shape, (index) => (isState(index) ? 0 : sign(index)));
  const changes = mul(sum(mul(kernel, signs), [0], true), mul(signs, 0.5));
  return add(
    mul(
      kernel,
      table(shape, (index) => Number(isState(index))),
    ),
    changes,
  );
}

/** A kernel [size, C, O] in which each half of the outputs reads its own half of the inputs. */
function apart(parameter: Parameter, name: string, shape: Shape, start: Initialiser): Tensor {
  const [, channels, units] = shape;
  const joined = (index: number): number =>
    Number(Math.floor(index / units) % channels < channels / 2 === index % units < units / 2);
  const kernel = parameter(name, shape, (random, index) => Math.SQRT2 * joined(index) * start(random, index));
  return mul(kernel, table(shape, joined));
}

/** For the trunk's parameters. */
export function inTwoStreams(parameter: Parameter): Parameter {
  return (name, shape, start) => {
    if (name === "block1.merge.weight") return parameter(name, shape, priceOrSize(shape));
    if (name === "block1.merge.bias") return parameter(name, shape, bends);
    if (name === "block1.time1.weight") return differences(parameter, name, shape, start);
    return shape.length === 3 ? apart(parameter, name, shape, start) : parameter(name, shape, start);
  };
}
