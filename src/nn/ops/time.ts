// Operations along time, on tensors of shape [batch, time, ..., channels].
import type { Tensor } from "../tensor.js";
import { maximum } from "./elementwise.js";
import { linear } from "./matrix.js";
import { concat, pad, pick, reshape, slice } from "./shape.js";

const TIME = 1;
const BELOW_ALL = -1e30;

/** x at each of `size` offsets, padded to keep its length. An even size looks one step further ahead than back. */
function neighbours(x: Tensor, size: number, fill: number): Tensor[] {
  const padded = pad(x, TIME, (size - 1) >> 1, size >> 1, fill);
  return Array.from({ length: size }, (_, offset) => slice(padded, TIME, offset, offset + x.shape[TIME]));
}

/** Convolution with a kernel [size, channels in, channels out], zero-padded to keep the length. */
export function convolve(x: Tensor, kernel: Tensor, bias?: Tensor): Tensor {
  const [size, , channels] = kernel.shape;
  return linear(concat(neighbours(x, size, 0), -1), reshape(kernel, [-1, channels]), bias);
}

/** The largest of the `size` steps around each step. */
export function slidingMax(x: Tensor, size: number): Tensor {
  return neighbours(x, size, BELOW_ALL).reduce((a, b) => maximum(a, b));
}

/** The largest of each run of `size` steps. Steps left over are dropped. */
export function maxPool(x: Tensor, size: number): Tensor {
  const runs = Math.floor(x.shape[TIME] / size);
  const grouped = reshape(slice(x, TIME, 0, runs * size), x.shape.toSpliced(TIME, 1, runs, size));
  return Array.from({ length: size }, (_, i) => pick(grouped, TIME + 1, i)).reduce((a, b) => maximum(a, b));
}
