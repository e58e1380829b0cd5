import { axisOf, integers, NO_GRADIENT, operation, type Shape, sizeOf, type Tensor } from "../tensor.js";
import { exp, log, mul, sub } from "./elementwise.js";
import { broadcast, reshape } from "./shape.js";

/** Over `axes`, by default all. They are dropped, or with `keep` left at length 1. */
export function sum(x: Tensor, axes: readonly number[] = [...x.shape.keys()], keep = false): Tensor {
  const summed = axes.map((axis) => axisOf(x, axis));
  if (summed.length === 0) return x;
  const kept = x.shape.map((length, axis) => (summed.includes(axis) ? 1 : length));
  const total = operation("ReduceSum", [x, integers(summed)], kept, (g) => [broadcast(g, x.shape)]);
  const dropped = x.shape.filter((_, axis) => !summed.includes(axis));
  return keep ? total : reshape(total, dropped);
}

export function mean(x: Tensor, axes?: readonly number[], keep = false): Tensor {
  const total = sum(x, axes, keep);
  return mul(total, sizeOf(total.shape) / sizeOf(x.shape));
}

/** Undoes a broadcast from `shape` by summing. */
export function sumTo(x: Tensor, shape: Shape): Tensor {
  const spread = [...x.shape.keys()].filter((axis) => x.shape[axis] !== (shape.at(axis - x.shape.length) ?? 1));
  return reshape(sum(x, spread, true), shape);
}

/** Over the last axis. */
export function softmax(x: Tensor): Tensor {
  return operation("Softmax", [x], x.shape, (g, y) => [mul(y, sub(g, sum(mul(g, y), [-1], true)))]);
}

/** Over the last axis. */
export function logSoftmax(x: Tensor): Tensor {
  const lowered = sub(x, operation("ReduceMax", [x, integers([-1])], x.shape.with(-1, 1), NO_GRADIENT));
  return {
    ...operation("LogSoftmax", [x], x.shape, (g, y) => [sub(g, mul(exp(y), sum(g, [-1], true)))]),
    webgpu: sub(lowered, log(sum(exp(lowered), [-1], true))),
  };
}
