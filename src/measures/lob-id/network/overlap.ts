// The trunk is a convolution in time, so windows that overlap share every row but the few near their ends that see the
// zero padding. A tile runs the trunk three times: on its stretch of rows, on the heads of all its windows, and on their
// tails. An end grows at each stage, by rows that it takes from the stretch.
import * as op from "../../../nn/ops/index.js";
import type { Parameter } from "../../../nn/parameters.js";
import { constant, input, type Tensor } from "../../../nn/tensor.js";
import { sum } from "../../../stats/describe.js";
import { type AcrossRows, REACHES, trunk } from "./deeplob.js";
import { COLUMNS, WINDOW_ROWS } from "./dimensions.js";

/** Windows in a tile. */
export const TILE_WINDOWS = 64;

const TIME = 2;
const [HEAD, TAIL] = [0, 1];

/** The row of the stretch at which each window starts. */
const starts = input("starts", [TILE_WINDOWS]);

/** The rows of an end that padding has reached before this stage. */
function ownRows(end: number, stage = REACHES.length): number {
  return sum(REACHES.slice(0, stage).map((reach) => reach[end]));
}

function rowNumbers(from: number, count: number): Tensor {
  return constant(Array.from({ length: count }, (_, i) => from + i));
}

/** Notes what each operation reads, in order. */
function recording(read: Tensor[]): AcrossRows {
  const noted = (x: Tensor): Tensor => read[read.push(x) - 1];
  return {
    convolve: (x, kernel, bias) => op.convolve(noted(x), kernel, bias),
    slidingMax: (x, size) => op.slidingMax(noted(x), size),
  };
}

/** For tensors [1, lanes, rows · windows, C] that hold one end of every window. `stretch` is from `recording`. */
function atEnd(end: number, stretch: readonly Tensor[]): AcrossRows {
  const waiting = [...stretch];
  /** → [lanes, rows, windows, C], with all the rows that a kernel of this size reads besides padding. */
  const extended = (x: Tensor, size: number, stage: number): Tensor => {
    const own = ownRows(end, stage);
    const more = REACHES[stage][end] + (end === HEAD ? size >> 1 : (size - 1) >> 1);
    const rows = op.reshape(rowNumbers(end === HEAD ? own : WINDOW_ROWS - own - more, more), [-1, 1]);
    const shared = op.take(waiting.shift() as Tensor, TIME, op.reshape(op.add(rows, starts), [-1]));
    const joined = own === 0 ? shared : op.concat(end === HEAD ? [x, shared] : [shared, x], TIME);
    return op.reshape(joined, [x.shape[1], -1, TILE_WINDOWS, x.shape[3]]);
  };
  return {
    convolve(x: Tensor, kernel: Tensor, bias: Tensor, stage: number): Tensor {
      const [size, , units] = kernel.shape;
      const [before, after] = end === HEAD ? [(size - 1) >> 1, 0] : [0, size >> 1];
      const y = op.convolveAbreast(extended(x, size, stage), kernel, bias, before, after);
      return op.reshape(y, [1, x.shape[1], -1, units]);
    },
    slidingMax(x: Tensor, size: number, stage: number): Tensor {
      const rows = extended(x, size, stage);
      const [lanes, length] = rows.shape;
      const kept = ownRows(end, stage + 1);
      const from = end === HEAD ? 0 : length - kept;
      const y = op.slice(op.slidingMax(op.reshape(rows, [lanes, length, -1]), size), 1, from, from + kept);
      return op.reshape(y, x.shape.with(TIME, -1));
    },
  };
}

/** The embeddings [TILE_WINDOWS, 96], from the inputs `features` [1, rows, 40] and `starts`. */
export function tileEmbeddings(parameter: Parameter, rows: number): Tensor {
  const features = input("features", [1, rows, COLUMNS]);
  const read: Tensor[] = [];
  const { rows: stretch, scaling } = trunk(parameter, features, recording(read));
  const [heads, tails] = [HEAD, TAIL].map((end) => {
    const ones = constant(new Float32Array(ownRows(end)).fill(1));
    return op.linear(ones, op.reshape(trunk(parameter, features, atEnd(end, read)).rows, [ownRows(end), -1]));
  });
  // [rows, windows], 1 where a row of the stretch lies between a window's ends.
  const inWindow = op.sub(op.reshape(rowNumbers(0, rows), [-1, 1]), starts);
  const between = op.step(op.mul(op.sub(inWindow, ownRows(HEAD) - 1), op.sub(WINDOW_ROWS - ownRows(TAIL), inWindow)));
  // This way round, the runtime adds in the same order on any number of threads.
  const middles = op.transpose(op.outerSum(stretch, between));
  const sums = op.add(middles, op.reshape(op.add(heads, tails), middles.shape));
  return op.linear(op.div(sums, WINDOW_ROWS), scaling);
}
