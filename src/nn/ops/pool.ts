// Pooling along time, on tensors of shape [..., time, channels].
import { blockedMean, blockedSlidingMax } from "../blocked.js";
import { BELOW_ALL, lengthOf, type Tensor } from "../tensor.js";
import { maximum } from "./elementwise.js";
import { mean } from "./reduce.js";
import { pick, reshape, shift, slice } from "./shape.js";

const TIME = -2;

function largest(count: number, candidate: (index: number) => Tensor): Tensor {
  return Array.from({ length: count }, (_, i) => candidate(i)).reduce((a, b) => maximum(a, b));
}

/** The largest of the `size` steps around each step. */
export function slidingMax(x: Tensor, size: number): Tensor {
  const result = largest(size, (i) => shift(x, TIME, ((size - 1) >> 1) - i, BELOW_ALL));
  return { ...result, blocked: blockedSlidingMax(x, size) };
}

/** The largest of each run of `size` steps. Steps left over are dropped. */
export function maxPool(x: Tensor, size: number): Tensor {
  const runs = Math.floor(lengthOf(x, TIME) / size);
  const grouped = reshape(slice(x, TIME, 0, runs * size), x.shape.toSpliced(TIME, 1, runs, size));
  return largest(size, (i) => pick(grouped, TIME, i));
}

/** The mean over all steps of each sequence, [sequences, channels]. */
export function meanPool(x: Tensor): Tensor {
  return { ...mean(reshape(x, [-1, ...x.shape.slice(TIME)]), [1]), blocked: blockedMean(x) };
}
