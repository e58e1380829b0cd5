// Where training on the trend starts. The trend follows from the sum of a window's price changes, which a random start
// hides twice: as z-scores they are tiny beside the sizes, and rectifiers add their magnitudes in with them. So the
// trunk starts as a linear map, and half of its first convolution as the changes of prices, magnified.
import { add, mul, stopGradient } from "../../../nn/ops/index.js";
import type { Initialiser, Parameter } from "../../../nn/parameters.js";
import { constant, type Shape, type Tensor } from "../../../nn/tensor.js";
import { median } from "../../../stats/describe.js";
import { COLUMNS, WINDOW_ROWS } from "./dimensions.js";
import type { Examples } from "./examples.js";

/** The first so many channels of the first two layers carry prices alone. */
const PRICE_CHANNELS = 8;
/** A typical change of price is magnified to this. A third of it and three times as much do about as well. */
const CHANGE_SIZE = 30;
const DIFFERENCE = [-1, 1, 0, 0];
const SAMPLED_WINDOWS = 64;

const sign = (channel: number): number => (channel % 2 === 0 ? 1 : -1);

/** The median, over windows in which any moves, of the root mean square change of a price feature from row to row. */
function typicalChange(examples: Examples): number {
  const window = new Float32Array(WINDOW_ROWS * COLUMNS);
  const changes = Array.from({ length: SAMPLED_WINDOWS }, (_, i) => {
    examples.write(Math.floor((i * examples.labels.length) / SAMPLED_WINDOWS), window, 0);
    let squares = 0;
    for (let at = COLUMNS; at < window.length; at += 2) squares += (window[at] - window[at - COLUMNS]) ** 2;
    return Math.sqrt((2 * squares) / (window.length - COLUMNS));
  }).filter((change) => change > 0);
  return changes.length > 0 ? median(changes) : 1;
}

/**
 * A kernel [size, C, O] whose channels come in pairs of opposite sign. Since relu(x) − relu(−x) = x, a stack of these is
 * linear: the "looks linear" start of Balduzzi and others (2017).
 */
function mirrored([, channels, units]: Shape, start: Initialiser): Initialiser {
  const drawn: number[] = [];
  return (random, index) => {
    const [from, to] = [Math.floor(index / units) % channels, index % units];
    drawn[index] = start(random, index);
    return Math.SQRT1_2 * sign(from) * sign(to) * drawn[index - (from % 2) * units - (to % 2)];
  };
}

/** The kernel [price or size, 1, C]. Price channels never learn to read sizes, whose changes would be magnified too. */
function pricesApart(parameter: Parameter, name: string, shape: Shape): Tensor {
  const [, , units] = shape;
  const isPrice = (index: number): boolean => index % units < PRICE_CHANNELS;
  const kernel = parameter(name, shape, (_, index) => (isPrice(index) === index < units ? sign(index) : 0));
  const held = new Float32Array(2 * units).map((_, index) => Number(isPrice(index) && index >= units));
  const learned = held.map((value) => 1 - value);
  return add(mul(kernel, constant(learned, shape)), mul(stopGradient(kernel), constant(held, shape)));
}

/** A kernel [4, C, O] whose price channels are `gain` times the difference between a row and the one before it. */
function withChanges([, channels, units]: Shape, start: Initialiser, gain: number): Initialiser {
  const tap = channels * units;
  const drawn: number[] = [];
  return (random, index) => {
    drawn[index] = start(random, index);
    if (index % units >= PRICE_CHANNELS) return drawn[index];
    return index % tap < PRICE_CHANNELS * units ? gain * DIFFERENCE[Math.floor(index / tap)] * drawn[index % tap] : 0;
  };
}

/** For DeepLOB's parameters. The weights stay those of a plain DeepLOB. */
export function startedForTrend(parameter: Parameter, examples: Examples): Parameter {
  return (name, shape, start) => {
    if (shape.length !== 3) return parameter(name, shape, start);
    if (name === "block1.merge.weight") return pricesApart(parameter, name, shape);
    const linear = mirrored(shape, start);
    if (name !== "block1.time1.weight") return parameter(name, shape, linear);
    return parameter(name, shape, withChanges(shape, linear, CHANGE_SIZE / typicalChange(examples)));
  };
}
